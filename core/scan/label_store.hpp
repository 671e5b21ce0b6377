#pragma once

#include <mutex>
#include <set>

#include "core/base/file.hpp"
#include "core/conventions/label_files.hpp"
#include "core/layout/description.hpp"
#include "core/layout/label_index.hpp"
#include "core/scan/mask_source.hpp"
#include "pixstat/document.hpp"

namespace pixstat::inline scanning {

/// The masks of --foreground. A pass over the dataset fills it with the labels, wherever they are stored, so that an
/// image can then find its own. Their pixels wait in a temporary file.
class LabelStore final : public MaskSource {
 public:
  LabelStore(const Options& options, std::optional<int64_t> ignore_label);

  /// Takes what may be a label. Any thread may call it. A label that cannot be decoded costs its image.
  void add(const UnitId& id, Unit& unit, PixelSink& sink);
  /// After the last `add`: the roles of the series that are not counted, by their markers.
  void settle(std::map<std::string, Role> uncounted);

  std::optional<std::string> version(const UnitId& image) override;
  Found load(const UnitId& image, PixelSink& sink) override;

 private:
  struct Label {
    std::string path;
    std::string marker;
    LabelRank rank = LabelRank::plain;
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

  bool is_label(std::string_view path) const { return uncounted_.contains(namer_.place_of(path).key.marker); }
  std::vector<const Label*> labels_of(const UnitId& image) const;
  void paint(const Label& label, Mask& mask) const;

  SeriesNamer namer_;
  std::map<std::string, Role> uncounted_;
  std::optional<int64_t> ignore_label_;
  bool heeds_exif_;

  std::mutex mutex_;
  File file_;
  uint64_t file_size_ = 0;
  std::vector<Label> labels_;
  LabelIndex index_;
};

}  // namespace pixstat::inline scanning
