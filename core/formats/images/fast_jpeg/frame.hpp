#pragma once

#include <array>

#include "core/image/pixels.hpp"

/// A faster decoder for the common kinds of JPEG, whose pixels are exactly libjpeg-turbo's. It judges no file: at
/// anything irregular it stops, and libjpeg-turbo takes over.
///
///   decoder.cpp       takes the header as libjpeg-turbo has read it
///   intervals.cpp     removes byte stuffing and restart markers
///   codes.cpp         makes lookup tables of the Huffman codes
///   lanes.cpp         decodes several places of a baseline stream side by side, on one core
///   baseline.cpp      chooses those places, and joins their coefficients in order
///   scans.cpp         reads the headers of a progressive file's scans
///   bands.cpp         decodes what one such scan adds to some blocks
///   progressive.cpp   takes all scans through the image together
///   rows.cpp          turns coefficients into rows of pixels, with the SIMD in kernels.cpp
namespace pixstat::fast_jpeg {

inline constexpr size_t block_side = 8;
inline constexpr size_t block_slots = block_side * block_side;

/// As in the file: how many codes there are of each length from 1 to 16, and their symbols.
struct HuffmanTable {
  std::array<uint8_t, 16> counts;
  std::array<uint8_t, 256> symbols;

  bool operator==(const HuffmanTable&) const = default;
};

/// An 8-bit JPEG with Huffman codes: gray, or YCbCr with one block of each chroma component in an MCU.
struct Frame {
  size_t width = 0;
  size_t height = 0;
  bool has_color = false;
  /// The luma blocks of an MCU: 1×1, or with colour also 2×1 or 2×2.
  size_t luma_across = 1;
  size_t luma_down = 1;
  /// For each component, row by row.
  std::array<std::array<uint16_t, block_slots>, 3> quantizers{};

  size_t components() const { return has_color ? 3 : 1; }
  size_t luma_blocks() const { return luma_across * luma_down; }
  size_t mcu_blocks() const { return luma_blocks() + (has_color ? 2 : 0); }
  size_t mcu_width() const { return luma_across * block_side; }
  size_t mcu_height() const { return luma_down * block_side; }
  size_t mcus_across() const { return (width + mcu_width() - 1) / mcu_width(); }
  size_t mcus_down() const { return (height + mcu_height() - 1) / mcu_height(); }
  size_t mcus() const { return mcus_across() * mcus_down(); }
  /// 0 for luma.
  size_t component_of(size_t block) const { return block < luma_blocks() ? 0 : block - luma_blocks() + 1; }
};

/// Thrown within this folder at what a plain encoder does not write.
struct Irregular {};

}  // namespace pixstat::fast_jpeg
