#pragma once

#include "core/formats/images/fast_jpeg/frame.hpp"

namespace pixstat::fast_jpeg {

/// The kernels read and write up to this many samples or pixels past a row's end.
inline constexpr size_t kernel_overrun = 64;

/// Where each coefficient of a block, taken row by row, comes in the stream.
inline constexpr std::array<uint8_t, block_slots> zigzag_position = [] {
  std::array<uint8_t, block_slots> positions{};
  uint8_t next = 0;
  for (size_t diagonal = 0; diagonal < 2 * block_side - 1; ++diagonal) {
    for (size_t i = 0; i <= diagonal; ++i) {
      const size_t row = diagonal % 2 == 1 ? i : diagonal - i;
      if (row < block_side && diagonal - row < block_side) positions[row * block_side + diagonal - row] = next++;
    }
  }
  return positions;
}();

/// False on processors on which the kernels have not been compared with libjpeg-turbo.
bool has_kernels();

/// What becomes of one block of each MCU in a run.
struct BlockRoute {
  /// In zigzag order.
  const uint16_t* quantizers;
  uint16_t bias;
  uint8_t* pixels;
  size_t row_stride;
  size_t mcu_stride;
};

/// libjpeg's accurate integer IDCT. False for coefficients so large that its implementations overflow and disagree. It
/// may spoil the places of the next three MCUs in the row.
bool inverse_dct(const uint16_t* slots, size_t mcus, std::span<const BlockRoute> routes);

struct ChromaRows {
  const uint8_t* nearer;
  /// For 4:2:0, the other row that is blended in.
  const uint8_t* farther;
};

/// libjpeg's "fancy" upsampling and its conversion to RGB. Subsampled rows have their edges repeated on both sides.
void to_rgb(const Frame& frame, const uint8_t* luma, ChromaRows blue, ChromaRows red, size_t width, uint8_t* rgb);

}  // namespace pixstat::fast_jpeg
