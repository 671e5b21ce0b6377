#pragma once

#include <string>

#include "core/accumulate/mask.hpp"
#include "core/dataset/unit_id.hpp"

namespace pixstat::inline scanning {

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
  virtual std::optional<std::string> version(const UnitId& image) = 0;
  /// Memory is asked of `sink`. Throws BadImage, or Error if the scan cannot go on.
  virtual Found load(const UnitId& image, PixelSink& sink) = 0;
};

}  // namespace pixstat::inline scanning
