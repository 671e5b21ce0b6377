#pragma once

#include "core/formats/images/fast_jpeg/scans.hpp"

namespace pixstat::fast_jpeg {

/// Whole rows of MCUs, block after block.
struct Strip {
  /// In zigzag order. A run that overshoots its block is found only after it was written, so one block is spare.
  int16_t* slots;
  /// For each block, a bit for each AC slot that is not 0.
  uint64_t* nonzero;
};

/// A block of a strip, and which of its scan's components it is of.
struct ScannedBlock {
  uint32_t index;
  uint32_t table;
};

/// Where a scan stands within one of its intervals.
struct ScanCursor {
  uint64_t bit = 0;
  uint64_t end = 0;
  /// So many more blocks have no symbols.
  size_t empty_blocks = 0;
  std::array<int, 3> predictions{};
};

/// Adds the scan's band to these blocks, in their order. Throws Irregular.
void decode_band(const Scan& scan, const uint8_t* stream, ScanCursor& cursor, std::span<const ScannedBlock> blocks,
                 Strip strip);

}  // namespace pixstat::fast_jpeg
