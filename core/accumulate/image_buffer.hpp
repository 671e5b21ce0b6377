#pragma once

#include "core/accumulate/pixel_counter.hpp"
#include "core/image/color.hpp"

namespace pixstat::inline accumulate {

/// What to say if the image is padded with another value than its user probably meant.
std::optional<Note> doubt_about_padding(const ImageInfo& info, Orientation orientation, const Recolor& recolor,
                                        const CountOptions& options);

/// Holds an image, or the part of it that a crop needs, for the options that go by where a pixel lies.
class ImageBuffer {
 public:
  /// Asks `reserve` for its memory first. `mask` is upright. Throws BadImage.
  ImageBuffer(const ImageInfo& info, Orientation orientation, const Recolor& recolor, std::optional<Raster> mask,
              const CountOptions& options, const std::function<void(uint64_t)>& reserve);

  Window window() const { return {image_->columns, image_->rows}; }
  /// Several threads may place blocks, each with a Recolor of its own.
  void place(const PixelBlock& block, Recolor& recolor);
  /// Turns, resizes, and crops or pads what was placed, which it uses up.
  Raster preprocessed();
  /// The same, and counts what the mask leaves.
  PixelCounter count(PixelSink& sink);

 private:
  /// For `stored`, whose first pixel lies at `x` and `y`.
  void mark_present(Bytes stored, size_t x, size_t y, size_t x_step, Recolor& recolor);

  size_t stored_pixel_bytes_;
  Orientation orientation_;
  Kind kind_;
  std::optional<double> nodata_;
  Rescale rescale_;
  double filling_;
  const CountOptions& options_;
  Preprocessor preprocessor_;
  std::optional<Raster> image_;
  const Raster* shown_;
  /// Only where Recolor or the file's own mask leaves whole pixels out.
  std::optional<Raster> present_;
  std::optional<Raster> mask_;
};

}  // namespace pixstat::inline accumulate
