#pragma once

#include <cstdint>
#include <span>

#include "core/stats/integer_sums.hpp"

namespace pixstat {

struct KernelOptions {
  /// XORed into each sample first.
  uint16_t flip = 0;
  bool has_nodata = false;
  uint16_t nodata = 0;
};

/// Adds as many whole pixels as fill whole vectors, and returns how many samples those were.
size_t add_vectors(std::span<const uint8_t> samples, KernelOptions options, std::span<IntegerSums> channels);
size_t add_vectors(std::span<const uint16_t> samples, KernelOptions options, std::span<IntegerSums> channels);

}  // namespace pixstat
