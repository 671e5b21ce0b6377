#pragma once

#include <optional>

#include "core/image/resample.hpp"

namespace pixstat::inline image {

/// Resizes an upright image of one size, and centres it in a frame that crops or pads it. That is torchvision's Resize
/// and CenterCrop, or Ultralytics' LetterBox. Only what the frame keeps is computed.
class Preprocessor {
 public:
  /// Throws BadImage if the resized image is past the limits.
  Preprocessor(const Preprocessing& steps, size_t width, size_t height, OpenCvResize opencv);

  /// The part of the image that `apply` reads.
  Span columns() const { return across_.taps ? across_.taps->reach() : Span{0, across_.source}; }
  Span rows() const { return down_.taps ? down_.taps->reach() : Span{0, down_.source}; }
  /// At most what `apply` allocates for pixels of this size. It needs less for bytes without gaps.
  uint64_t working_bytes(size_t pixel_bytes, bool is_plain = false) const;
  bool pads() const { return across_.framed > across_.resized || down_.framed > down_.resized; }

  /// Each sample of the padding is `filling`, which the image's type must be able to hold.
  Raster apply(Raster image, const Gaps& gaps, double filling = 0) const;
  /// The same for one byte a pixel, by the nearest neighbour.
  Raster apply_to_mask(const Raster& mask, uint8_t filling) const;
  /// The columns and the rows that this picks.
  std::pair<Taps, Taps> nearest_taps() const;

 private:
  struct Axis {
    Axis(size_t from, size_t to, size_t frame);

    size_t source;
    size_t resized;
    size_t framed;
    /// Of the resized axis.
    Span kept;
    std::optional<Taps> taps;
  };

  Preprocessor(const Preprocessing& steps, Sides source, Sides resized, OpenCvResize opencv);
  Raster resized(Raster image, const Gaps& gaps) const;
  Raster framed(Raster image, double filling) const;

  Axis across_;
  Axis down_;
  bool by_area_;
  OpenCvResize opencv_;
};

}  // namespace pixstat::inline image
