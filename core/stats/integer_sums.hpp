#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <type_traits>

#include "core/base/bytes.hpp"
#include "core/stats/moments.hpp"

namespace pixstat::inline stats {

/// Exact sums over one channel of one image. Signed samples are first shifted up, to start at 0.
struct IntegerSums {
  uint64_t count = 0;
  Uint128 sum = 0;
  Uint128 squares = 0;
  uint32_t min = std::numeric_limits<uint32_t>::max();
  uint32_t max = 0;

  void merge(const IntegerSums& other) {
    count += other.count;
    sum += other.sum;
    squares += other.squares;
    min = std::min(min, other.min);
    max = std::max(max, other.max);
  }

  /// `lowest` is the lowest value of the samples' type, which undoes the shift.
  ChannelStats stats(int64_t lowest) const;

  bool operator==(const IntegerSums&) const = default;
};

/// Adds whole pixels to `channels`, one for each sample of a pixel, leaving out samples that equal `nodata`.
/// T is an integer of 8, 16 or 32 bits; the first two take the widest SIMD that the CPU has.
template <class T>
void add_integers(std::span<const T> samples, std::optional<T> nodata, std::span<IntegerSums> channels);

}  // namespace pixstat::inline stats
