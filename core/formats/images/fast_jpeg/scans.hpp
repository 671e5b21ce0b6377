#pragma once

#include "core/formats/images/fast_jpeg/codes.hpp"
#include "core/formats/images/fast_jpeg/entropy.hpp"
#include "core/formats/images/fast_jpeg/intervals.hpp"

namespace pixstat::fast_jpeg {

/// What one scan of a progressive file adds to each block of its components.
struct Band {
  /// Slots in zigzag order. Either both are 0, for DC, or neither is.
  unsigned first = 0;
  unsigned last = 0;
  /// The lowest bit that it gives.
  unsigned low_bit = 0;
  /// It gives only that bit, and an earlier scan has given those above.
  bool refines = false;
};

struct Scan {
  Band band;
  /// In ascending order. If there are several, their blocks come interleaved in MCUs.
  std::vector<size_t> components;
  /// A table for each of them.
  std::vector<Code> codes;
  /// With one component, each block is an MCU.
  std::vector<Interval> intervals;
};

/// The blocks across and down that hold a component's samples. The last MCUs may have more.
std::pair<size_t, size_t> blocks_of(const Frame& frame, size_t component);

/// Adds their bits to `stream`. Throws Irregular unless they give each bit of each coefficient once, and end the image.
std::vector<Scan> read_scans(const Frame& frame, const Progressive& file, PlainStream& stream);

}  // namespace pixstat::fast_jpeg
