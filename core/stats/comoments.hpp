#pragma once

#include <optional>
#include <tuple>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/image/kind.hpp"
#include "core/stats/real.hpp"

namespace pixstat::inline stats {

/// Moments for pairs of channels, over the pixels that have a value in every channel. Both lists are empty at first.
struct Comoments {
  uint64_t count = 0;
  std::vector<Real> sums;
  /// Summed products of distances from the means: for each channel, with those up to itself.
  std::vector<Real> products;

  static size_t place(size_t a, size_t b) { return a >= b ? a * (a + 1) / 2 + b : place(b, a); }

  /// Adds whole pixels, of whose samples the first `channels` count.
  void consume(Bytes pixels, SampleType type, size_t samples, size_t channels, std::optional<double> nodata);
  void merge(const Comoments& other);
  /// As if every value had been multiplied by `factor`, and one channel copied to `channels`.
  Comoments spread(size_t channels, double factor) const;

  static auto fields(auto& self) { return std::tie(self.count, self.sums, self.products); }
  bool operator==(const Comoments&) const = default;
};

}  // namespace pixstat::inline stats
