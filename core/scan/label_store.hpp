#pragma once

#include <mutex>
#include <set>

#include "core/base/file.hpp"
#include "core/layout/description.hpp"
#include "core/layout/label_index.hpp"
#include "core/scan/mask_source.hpp"

namespace pixstat::inline scanning {

/// The masks of --foreground. A pass over the dataset fills it with the labels, wherever they are stored, so that an
/// image can then find its own. Their pixels wait in a temporary file.
class LabelStore final : public MaskSource {
 public:
  /// `markers` are those of the series that are not counted.
  LabelStore(const Options& options, std::set<std::string> markers, std::optional<int64_t> ignore_label);

  /// Any thread may call it. A label that cannot be decoded costs its image.
  void add(const MaskedPlace& place, Unit& unit, PixelSink& sink);

  std::optional<std::string> version(const MaskedPlace& image) override;
  Found load(const MaskedPlace& image, PixelSink& sink) override;

 private:
  struct Label {
    std::string path;
    /// Of a sample's labels, those of the lowest rank are used.
    int rank = 0;
    std::optional<BadImage> error;
    Fingerprint fingerprint;
    size_t width = 0;
    size_t height = 0;
    size_t depth = 0;
    /// Of its runs in the file.
    uint64_t offset = 0;
    uint64_t size = 0;
    size_t source_index = 0;
    bool has_ignored = false;
  };

  bool is_label(std::string_view path) const { return markers_.contains(namer_.place_of(path).key.marker); }
  std::vector<const Label*> labels_of(const MaskedPlace& image) const;
  void paint(const Label& label, Mask& mask) const;

  SeriesNamer namer_;
  std::set<std::string> markers_;
  std::optional<int64_t> ignore_label_;
  bool heeds_exif_;

  std::mutex mutex_;
  File file_;
  uint64_t file_size_ = 0;
  std::vector<Label> labels_;
  LabelIndex index_;
};

}  // namespace pixstat::inline scanning
