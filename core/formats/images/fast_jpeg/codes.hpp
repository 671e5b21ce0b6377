#pragma once

#include <vector>

#include "core/formats/images/fast_jpeg/frame.hpp"

/// Coefficients are decoded into 16-bit slots, 64 to a block in zigzag order, block after block. So that a baseline
/// scan needs no branch at a block's end, each slot is first filled with the position of the table that applies there.
/// Values are then stored with a bias: for AC that same position, so that a slot which a run of zeros skips also stands
/// for 0.
namespace pixstat::fast_jpeg {

/// A table is indexed by this many of the next bits.
inline constexpr unsigned index_bits = 10;
/// A longer code leads to a further table, which is indexed by the rest of 16 bits and a sign.
inline constexpr unsigned further_bits = 17 - index_bits;
/// A code and its value, in a baseline scan.
inline constexpr unsigned max_symbol_bits = 16 + 11;

constexpr uint16_t dc_table_at(size_t component) {
  return (component == 0 ? 0 : 2) << index_bits;
}

constexpr uint16_t ac_table_at(size_t component) {
  return (component == 0 ? 1 : 3) << index_bits;
}

/// Only a DC symbol stores a value near this. A run that overshoots its block, or an invalid code, skips or spoils the
/// next DC slot, which is how both are found.
inline constexpr uint16_t dc_bias = 0x8000;
inline constexpr uint16_t least_stored_dc = dc_bias - 2047;

/// What to do at a symbol. The first bit of its value counts as part of its code, so the sign is known.
struct Code {
  /// `length` of a code that leads to the further table at `addend`.
  static constexpr uint8_t is_longer = 0xFF;

  /// The bits of the code and its value.
  uint8_t length;
  /// 64 - `length`.
  uint8_t shift;
  /// The next slot is `(slot | to_end) + advance`, and the value goes just before it.
  uint8_t to_end;
  uint8_t advance;
  /// Added to those bits as a number, it gives the biased value in 16 bits.
  uint32_t addend;

  // Both take the stream's next bits, from the top of a word.
  size_t further_index(uint64_t bits) const { return addend + (bits << index_bits >> (64 - further_bits)); }
  uint16_t value_in(uint64_t bits) const { return static_cast<uint16_t>((bits >> shift) + addend); }
};

/// What a table's symbols stand for. The last two are AC in a progressive scan. There a symbol may end several blocks,
/// and their number is its value.
enum class Symbols { dc, ac, band, refinement };

struct TableUse {
  const HuffmanTable* table;
  Symbols symbols;
};

/// These tables in their order, and then the further ones. Throws Irregular for one that libjpeg-turbo might refuse.
std::vector<Code> tabulate_codes(std::span<const TableUse> tables);

}  // namespace pixstat::fast_jpeg
