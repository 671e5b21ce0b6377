#include "core/stats/float_sums.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/base/simd.hpp"
#include "core/image/kind.hpp"

namespace pixstat::inline stats {
namespace {

/// Long enough to amortize a merge in binary128.
constexpr size_t block_size = 2048;
/// Adding it rounds a value below 2 to a multiple of 2^-40. A block of those has a sum that fits a double.
constexpr double splitter = 3.0 * block_size;

/// Left to itself, GCC spends half of these loops on shuffling values between lanes.
using Pair = double __attribute__((vector_size(16)));
constexpr size_t pair_count = 4;
constexpr size_t lane_count = 2 * pair_count;

Pair pair_at(std::span<const double> values, size_t i) {
  return Pair{values[i], values[i + 1]};
}

/// A sum in three short levels (16 values, 16 runs, 8 lanes), so that no value goes through more than 40 roundings.
/// `term` takes a double or a Pair.
template <class Term>
double sum_of(std::span<const double> values, Term term) {
  constexpr size_t run_size = 16 * lane_count;
  std::array<double, lane_count> totals{};
  for (size_t start = 0; start < values.size(); start += run_size) {
    const size_t end = std::min(start + run_size, values.size());
    std::array<Pair, pair_count> run{};
    size_t i = start;
    for (; i + lane_count <= end; i += lane_count) {
      for (size_t pair = 0; pair < pair_count; ++pair) run[pair] += term(pair_at(values, i + 2 * pair));
    }
    for (; i < end; ++i) totals[i % lane_count] += term(values[i]);
    for (size_t lane = 0; lane < lane_count; ++lane) totals[lane] += run[lane / 2][lane % 2];
  }
  return std::accumulate(totals.begin(), totals.end(), 0.0);
}

/// In lanes, so that no comparison waits for the one before it.
ChannelStats range_of(std::span<const double> values) {
  std::array<Pair, pair_count> low;
  low.fill(Pair{values[0], values[0]});
  std::array<Pair, pair_count> high = low;
  size_t i = 0;
  for (; i + lane_count <= values.size(); i += lane_count) {
    for (size_t lane = 0; lane < pair_count; ++lane) {
      const Pair pair = pair_at(values, i + 2 * lane);
      low[lane] = pair < low[lane] ? pair : low[lane];
      high[lane] = pair > high[lane] ? pair : high[lane];
    }
  }
  ChannelStats range;
  const auto take = [&](double min, double max) {
    range.min = std::min(range.min, min);
    range.max = std::max(range.max, max);
  };
  for (size_t lane = 0; lane < lane_count; ++lane) take(low[lane / 2][lane % 2], high[lane / 2][lane % 2]);
  for (; i < values.size(); ++i) take(values[i], values[i]);
  return range;
}

/// The corrected two-pass algorithm: distances are taken from a first estimate of the mean, whose error then cancels.
Moments moments_of(std::span<const double> values, double min, double max) {
  const uint64_t count = values.size();
  if (min == max) return {count, static_cast<Real>(min) * count, 0};
  // A power of two brings the values near 1 without rounding them, so that no square overflows or vanishes.
  const double scale = std::ldexp(1.0, -std::clamp(std::ilogb(std::max(-min, max)), -1000, 1000));
  // The values' leading bits add up without rounding, and the rest is tiny. So the mean does not depend on where
  // blocks begin, which a file's layout and the options decide.
  const auto leading = [=](auto x) { return (x * scale + splitter) - splitter; };
  const Real sum =
      static_cast<Real>(sum_of(values, leading)) + sum_of(values, [=](auto x) { return x * scale - leading(x); });
  const double centre = static_cast<double>(sum) / static_cast<double>(count);
  const Real offset = sum - static_cast<Real>(centre) * count;
  const Real squares = sum_of(values, [=](auto x) { return (x * scale - centre) * (x * scale - centre); });
  return {count, sum / scale, std::max<Real>(squares - offset * offset / count, 0) / scale / scale};
}

}  // namespace

template <class T>
void add_floats(std::span<const T> samples, std::optional<double> nodata, std::span<ChannelStats> channels) {
  clear_wide_registers();
  const NodataTest is_missing(nodata);
  const size_t stride = channels.size();
  std::array<double, block_size> values;
  for (size_t start = 0; start < samples.size(); start += block_size * stride) {
    const size_t end = std::min(start + block_size * stride, samples.size());
    for (size_t channel = 0; channel < stride; ++channel) {
      size_t count = 0;
      for (size_t i = start + channel; i < end; i += stride) values[count++] = static_cast<double>(samples[i]);
      // Most blocks have nothing to leave out, and their loops then have no branches.
      if (nodata || sum_of({values.data(), count}, [](auto x) { return x * 0; }) != 0)
        count = static_cast<size_t>(std::remove_if(values.data(), values.data() + count, is_missing) - values.data());
      if (count == 0) continue;
      ChannelStats block = range_of({values.data(), count});
      block.moments = moments_of({values.data(), count}, block.min, block.max);
      channels[channel].merge(block);
    }
  }
}

template void add_floats(std::span<const Half>, std::optional<double>, std::span<ChannelStats>);
template void add_floats(std::span<const float>, std::optional<double>, std::span<ChannelStats>);
template void add_floats(std::span<const double>, std::optional<double>, std::span<ChannelStats>);

}  // namespace pixstat::inline stats
