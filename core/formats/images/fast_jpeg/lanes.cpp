// One Huffman stream is a chain of dependent loads, which leaves most of a core idle. Several chains fill it.
// This is scalar code. Highway only compiles it a second time, with the shifts of BMI2.
#include "core/formats/images/fast_jpeg/lanes.hpp"

#include <algorithm>
#include <cstring>

#include "core/base/simd.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/formats/images/fast_jpeg/lanes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace pixstat::fast_jpeg::HWY_NAMESPACE {

/// A load gives 56 bits, so this many symbols of this length need no other.
constexpr unsigned short_symbol_bits = 56 / symbols_per_load;

/// The bits from `bit` on, and below them a 1. As bits are shifted out, its position tells how many.
HWY_INLINE uint64_t load_bits(const uint8_t* stream, uint64_t bit) {
  uint64_t word = 0;
  std::memcpy(&word, stream + bit / 8, sizeof word);
  return __builtin_bswap64(word) << (bit % 8) | 1;
}

HWY_INLINE void reload(const uint8_t* stream, uint64_t& bit, uint64_t& bits) {
  bit += static_cast<unsigned>(__builtin_ctzll(bits));
  bits = load_bits(stream, bit);
}

HWY_INLINE const Code& first_code(const Workspace& workspace, uint64_t bits, size_t slot) {
  return workspace.codes[workspace.slots[slot] + (bits >> (64 - index_bits))];
}

HWY_INLINE const Code& final_code(const Workspace& workspace, uint64_t bits, const Code& first) {
  if (first.length != Code::is_longer) return first;
  return workspace.codes[first.further_index(bits)];
}

HWY_INLINE void apply(const Workspace& workspace, const Code& code, uint64_t& bits, size_t& slot) {
  const uint16_t value = code.value_in(bits);
  bits <<= code.length;
  slot = (slot | code.to_end) + code.advance;
  workspace.slots[slot - 1] = value;
}

HWY_INLINE void decode_symbol(const Workspace& workspace, uint64_t& bit, uint64_t& bits, size_t& slot) {
  const Code& code = first_code(workspace, bits, slot);
  if (HWY_LIKELY(code.length <= short_symbol_bits)) return apply(workspace, code, bits, slot);
  reload(workspace.stream, bit, bits);
  apply(workspace, final_code(workspace, bits, code), bits, slot);
  reload(workspace.stream, bit, bits);
}

template <size_t... Lane>
HWY_NOINLINE void advance_lanes(Workspace workspace, Cursor* cursors, size_t loads, std::index_sequence<Lane...>) {
  std::array bits{load_bits(workspace.stream, cursors[Lane].bit)...};
  std::array slots{cursors[Lane].slot...};
  for (; loads > 0; --loads) {
#pragma GCC unroll 4
    for (size_t symbol = 0; symbol < symbols_per_load; ++symbol)
      (decode_symbol(workspace, cursors[Lane].bit, bits[Lane], slots[Lane]), ...);
    (reload(workspace.stream, cursors[Lane].bit, bits[Lane]), ...);
  }
  ((cursors[Lane].slot = slots[Lane]), ...);
}

void advance_together(const Workspace& workspace, std::span<Cursor> cursors, size_t loads) {
  switch (cursors.size()) {
    case 1:
      return advance_lanes(workspace, cursors.data(), loads, std::make_index_sequence<1>());
    case 2:
      return advance_lanes(workspace, cursors.data(), loads, std::make_index_sequence<2>());
    case 3:
      return advance_lanes(workspace, cursors.data(), loads, std::make_index_sequence<3>());
    default:
      return advance_lanes(workspace, cursors.data(), loads, std::make_index_sequence<max_lanes>());
  }
}

void advance_alone(const Workspace& workspace, Cursor& cursor, Cursor limit) {
  auto [bit, slot] = cursor;
  while (bit < limit.bit && slot < limit.slot) {
    uint64_t bits = load_bits(workspace.stream, bit);
    const Code& code = final_code(workspace, bits, first_code(workspace, bits, slot));
    bit += code.length;
    apply(workspace, code, bits, slot);
  }
  cursor = {bit, slot};
}

}  // namespace pixstat::fast_jpeg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pixstat::fast_jpeg {

void advance_together(const Workspace& workspace, std::span<Cursor> cursors, size_t loads) {
  PIXSTAT_SIMD(advance_together)(workspace, cursors, loads);
}

void advance_alone(const Workspace& workspace, Cursor& cursor, Cursor limit) {
  PIXSTAT_SIMD(advance_alone)(workspace, cursor, limit);
}

}  // namespace pixstat::fast_jpeg
#endif
