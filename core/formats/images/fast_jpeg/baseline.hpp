#pragma once

#include <array>

#include "core/image/pixels.hpp"

/// A faster decoder for the commonest kind of JPEG, whose pixels are exactly libjpeg-turbo's. It judges no file: at
/// anything irregular it stops, and libjpeg-turbo takes over.
///
///   intervals.cpp   removes byte stuffing and restart markers
///   codes.cpp       makes lookup tables of the Huffman codes
///   lanes.cpp       decodes several places of the stream side by side, on one core
///   entropy.cpp     chooses those places, and joins their coefficients in order
///   rows.cpp        turns coefficients into rows of pixels, with the SIMD in kernels.cpp
namespace pixstat::fast_jpeg {

inline constexpr size_t block_side = 8;
inline constexpr size_t block_slots = block_side * block_side;

/// As in the file: how many codes there are of each length from 1 to 16, and their symbols.
struct HuffmanTable {
  std::array<uint8_t, 16> counts;
  std::array<uint8_t, 256> symbols;
};

/// A sequential 8-bit JPEG in one scan: gray, or YCbCr whose two chroma components have the same Huffman tables.
struct Baseline {
  size_t width = 0;
  size_t height = 0;
  bool has_color = false;
  /// The luma blocks of an MCU: 1×1, or with colour also 2×1 or 2×2.
  size_t luma_across = 1;
  size_t luma_down = 1;
  /// In MCUs. 0 if there are no restart markers.
  size_t restart_interval = 0;
  /// For each component, row by row.
  std::array<std::array<uint16_t, block_slots>, 3> quantizers{};
  /// Luma DC, luma AC, chroma DC, chroma AC.
  std::array<HuffmanTable, 4> huffman{};
  /// The file from the end of the scan's header.
  Bytes data;

  size_t luma_blocks() const { return luma_across * luma_down; }
  size_t mcu_blocks() const { return luma_blocks() + (has_color ? 2 : 0); }
  size_t mcu_width() const { return luma_across * block_side; }
  size_t mcu_height() const { return luma_down * block_side; }
  size_t mcus_across() const { return (width + mcu_width() - 1) / mcu_width(); }
  size_t mcus() const { return mcus_across() * ((height + mcu_height() - 1) / mcu_height()); }
  /// 0 for luma.
  size_t component_of(size_t block) const { return block < luma_blocks() ? 0 : block - luma_blocks() + 1; }
};

/// Thrown within this folder at what a plain encoder does not write.
struct Irregular {};

/// Hands rows to `sink`, which has begun, from the top. Returns how many: all of them only if the whole stream is
/// regular. Each is what libjpeg-turbo gives for it, whatever follows in the file.
size_t decode(const Baseline& image, PixelSink& sink);

}  // namespace pixstat::fast_jpeg
