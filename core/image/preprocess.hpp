#pragma once

#include <optional>

#include "core/image/resample.hpp"

namespace pixstat::inline image {

/// torchvision's Resize and then CenterCrop, for an upright image of one size. Only what the crop keeps is computed.
class Preprocessor {
 public:
  /// Throws BadImage if the resized image is past the limits.
  Preprocessor(const Preprocessing& steps, size_t width, size_t height, OpenCvResize opencv);

  /// The part of the image that `apply` reads.
  Span columns() const { return across_.taps ? across_.taps->reach() : Span{0, across_.source}; }
  Span rows() const { return down_.taps ? down_.taps->reach() : Span{0, down_.source}; }
  /// At most what `apply` allocates for pixels of this size.
  uint64_t working_bytes(size_t pixel_bytes) const;

  /// Where the crop is larger than the image, it is filled with zeros.
  Raster apply(Raster image, const Gaps& gaps) const;
  /// The same for one byte a pixel, by the nearest neighbour.
  Raster apply_to_mask(const Raster& mask, uint8_t filling) const;

 private:
  struct Axis {
    Axis(size_t from, size_t to, size_t crop);

    size_t source;
    size_t resized;
    size_t cropped;
    /// Of the resized axis.
    Span kept;
    std::optional<Taps> taps;
  };

  Preprocessor(const Preprocessing& steps, Sides source, Sides resized, OpenCvResize opencv);
  Raster cropped(Raster resized, uint8_t filling) const;

  Axis across_;
  Axis down_;
  bool by_area_;
  OpenCvResize opencv_;
};

}  // namespace pixstat::inline image
