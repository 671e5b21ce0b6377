#pragma once

#include <string>

#include "core/accumulate/mask.hpp"

namespace pixstat::inline scanning {

/// Where an image or a label is.
struct MaskedPlace {
  /// Within its source.
  std::string_view path;
  size_t source_index = 0;
  /// As the document names it. Only a Zarr image's own labels are found by it, and those are never cached.
  std::string_view whole_path;
};

/// Says which pixels of each image count. Any thread may call it.
class MaskSource {
 public:
  struct Found {
    /// Empty if every pixel counts.
    Mask mask;
    /// With no mask, it means that the image is skipped.
    std::optional<Note> note;
    /// Some pixels are left out for having the ignore label.
    bool has_ignored = false;
  };

  virtual ~MaskSource() = default;

  /// Changes whenever `load` would give something else. None if that cannot be promised.
  virtual std::optional<std::string> version(const MaskedPlace& image) = 0;
  /// Memory is asked of `sink`. Throws BadImage, or Error if the scan cannot go on.
  virtual Found load(const MaskedPlace& image, PixelSink& sink) = 0;
};

}  // namespace pixstat::inline scanning
