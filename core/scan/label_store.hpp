#pragma once

#include <mutex>
#include <set>

#include "core/base/file.hpp"
#include "core/conventions/label_files.hpp"
#include "core/layout/label_index.hpp"
#include "core/layout/roles.hpp"
#include "core/scan/mask_source.hpp"
#include "pixstat/document.hpp"

namespace pixstat::inline scanning {

/// By a project file or a word, which is all that is known before the layout is.
bool may_be_labels(const SeriesKey& key);

/// The masks of --foreground. A pass over the dataset fills it with the labels, wherever they are stored, so that an
/// image can then find its own. Their pixels wait in a temporary file.
class LabelStore final : public MaskSource {
 public:
  /// It takes the series that `layout` has as labels or, without one, those that have a word for labels.
  LabelStore(SeriesNamer namer, bool heeds_exif, std::optional<int64_t> ignore_label,
             std::optional<DatasetLayout> layout);

  bool wants(const SeriesKey& key) const;

  /// Takes what may be a label. Any thread may call it. A label that cannot be decoded costs its image.
  void add(const UnitId& id, Unit& unit, PixelSink& sink);
  /// After the last `add`.
  void settle(DatasetLayout layout);

  std::optional<std::string> version(const UnitId& image) override;
  Found load(const UnitId& image, PixelSink& sink) override;

 private:
  struct Label {
    std::string path;
    UnitId id;
    LabelRank rank = LabelRank::plain;
    std::optional<BadImage> error;
    Fingerprint fingerprint;
    size_t width = 0;
    size_t height = 0;
    size_t depth = 0;
    /// Of its runs in the file.
    uint64_t offset = 0;
    uint64_t size = 0;
    bool has_ignored = false;
  };

  const Placed* placed(const UnitId& id) const;
  bool is_left_out(const UnitId& id) const;
  std::string sample_of(const UnitId& id) const;
  std::vector<const Label*> labels_of(const UnitId& image) const;
  void paint(const Label& label, Mask& mask) const;

  SeriesNamer namer_;
  std::optional<DatasetLayout> layout_;
  std::optional<int64_t> ignore_label_;
  bool heeds_exif_;

  std::mutex mutex_;
  File file_;
  uint64_t file_size_ = 0;
  std::vector<Label> labels_;
  LabelIndex index_;
  /// By their samples, for the labels whose names and folders have no words that the index knows.
  std::multimap<std::string, size_t> by_sample_;
};

}  // namespace pixstat::inline scanning
