#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "core/stats/integer_sums.hpp"

namespace pixstat::inline stats {

struct KernelOptions {
  /// XORed into each sample first.
  uint16_t flip = 0;
  bool has_nodata = false;
  uint16_t nodata = 0;
};

/// Adds as many whole pixels as fill whole vectors, and returns how many samples those were.
size_t add_vectors(std::span<const uint8_t> samples, KernelOptions options, std::span<IntegerSums> channels);
size_t add_vectors(std::span<const uint16_t> samples, KernelOptions options, std::span<IntegerSums> channels);

/// Adds each sample to the sum at its place.
void add_each(Bytes samples, std::span<uint16_t> sums);
uint64_t sum_of(std::span<const uint16_t> words);

struct RgbProducts {
  uint64_t count = 0;
  std::array<uint64_t, 3> sums{};
  /// For each channel, with those up to itself.
  std::array<uint64_t, 6> products{};
};

void add_products(Bytes pixels, RgbProducts& totals);

}  // namespace pixstat::inline stats
