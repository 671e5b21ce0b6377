#pragma once

#include <string>

#include "core/accumulate/mask.hpp"

namespace pixstat {

/// Says which pixels of each image count. `image` is a path within the source. Any thread may call it.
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
  virtual std::optional<std::string> version(std::string_view image) = 0;
  /// `whole_path` is the image's in the document. Memory is asked of `sink`. Throws BadImage, or Error if the scan
  /// cannot go on.
  virtual Found load(std::string_view image, std::string_view whole_path, PixelSink& sink) = 0;
};

}  // namespace pixstat
