#pragma once

#include <vector>

#include "core/image/pixels.hpp"

namespace pixstat::inline image {

/// A few of a unit's stored pixels, evenly spread. Their places depend only on its size, so neither the order of the
/// blocks nor their shapes change the sample. Several threads may hand it blocks.
class PixelSample {
 public:
  /// Pixels outside `window` are not taken. The unit must have a known depth.
  PixelSample(const ImageInfo& info, std::optional<Window> window);
  PixelSample(const PixelSample&) = delete;
  PixelSample& operator=(const PixelSample&) = delete;
  ~PixelSample() = default;

  /// With copies of the decoder's palette, levels and opacities, so it outlives the decoder.
  const ImageInfo& info() const { return info_; }
  void consume(const PixelBlock& block);
  /// Whole pixels, tightly packed. It is called once, after the last block.
  Bytes finish();

 private:
  ImageInfo info_;
  std::optional<Palette> palette_;
  std::optional<Levels> levels_;
  std::optional<Levels> opacities_;
  size_t pixel_bytes_;
  size_t sample_bytes_;
  Window window_;
  /// With all slices and rows in one line, the pixel `slot * step_` goes into each slot.
  uint64_t step_;
  Buffer pixels_;
  std::vector<uint8_t> is_filled_;
};

}  // namespace pixstat::inline image
