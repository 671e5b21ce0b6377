#pragma once

#include <vector>

#include "core/image/pixels.hpp"

namespace pixstat::inline image {

/// Tells a label map from a photograph, by a few rows of its stored pixels.
class FlatnessProbe {
 public:
  /// Pixels outside `window` are not looked at.
  FlatnessProbe(const ImageInfo& info, std::optional<Window> window);

  void consume(const PixelBlock& block);
  void merge(const FlatnessProbe& part);
  /// Whether the image has few values or flat regions, also after lossy compression.
  bool is_flat() const;

 private:
  void add_row(std::span<const float> row);
  void add_value(float value);
  bool has_sharp_peaks() const;

  ImageInfo info_;
  Window window_;
  size_t row_step_;
  size_t slice_step_;
  uint64_t pixels_ = 0;
  /// Pixels that differ from their left neighbour; those that do so by much; and those that differ from both.
  uint64_t steps_ = 0;
  uint64_t large_steps_ = 0;
  uint64_t spikes_ = 0;
  /// The distinct values, until they are too many.
  std::vector<float> values_;
  /// Only for bytes.
  std::array<uint32_t, 256> levels_{};
};

}  // namespace pixstat::inline image
