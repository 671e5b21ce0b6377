#pragma once

#include <vector>

#include "core/formats/images/fast_jpeg/baseline.hpp"

namespace pixstat::fast_jpeg {

/// The bits from one restart marker to the next, which hold `mcus` MCUs and up to 7 bits of padding.
struct Interval {
  uint64_t begin;
  uint64_t end;
  size_t mcus;
};

/// A scan's bits without stuffing and markers.
struct PlainStream {
  /// The buffer may be read this far past the last interval.
  static constexpr size_t slack_bytes = 16;

  Buffer bytes;
  std::vector<Interval> intervals;
};

/// Throws Irregular unless exactly the expected restart markers come, and then the image's end.
PlainStream unstuff(const Baseline& image);

}  // namespace pixstat::fast_jpeg
