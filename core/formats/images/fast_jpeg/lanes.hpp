#pragma once

#include "core/formats/images/fast_jpeg/codes.hpp"

namespace pixstat::fast_jpeg {

/// More would not fit the registers of x86-64.
inline constexpr size_t max_lanes = 4;
/// So many symbols are decoded from one load of 64 bits.
inline constexpr size_t symbols_per_load = 4;

/// The next bit to read, and the next slot that a symbol applies to.
struct Cursor {
  uint64_t bit;
  size_t slot;
};

/// What all lanes work on. Nothing here checks bounds: a symbol takes up to `max_symbol_bits`, and moves its cursor on
/// by up to a block and one slot.
struct Workspace {
  const uint8_t* stream;
  const Code* codes;
  uint16_t* slots;
};

/// Decodes `loads` × `symbols_per_load` symbols at each of 1 to `max_lanes` cursors.
void advance_together(const Workspace& workspace, std::span<Cursor> cursors, size_t loads);

/// Decodes symbols until the cursor reaches the bit or the slot of `limit`.
void advance_alone(const Workspace& workspace, Cursor& cursor, Cursor limit);

}  // namespace pixstat::fast_jpeg
