// Values are summed in eight lanes on every processor, however many of them a vector holds. So all give the same bits.
#include "core/stats/float_sums.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/base/simd.hpp"
#include "core/image/kind.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/stats/float_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace pixstat::float_sums::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Long enough to amortize a merge in binary128.
constexpr size_t block_size = 2048;
/// Adding it rounds a value below 2 to a multiple of 2^-40. A block of those has a sum that fits a double.
constexpr double splitter = 3.0 * block_size;

constexpr size_t lane_count = 8;
using Doubles = hn::CappedTag<double, lane_count>;
constexpr size_t width = hn::MaxLanes(Doubles());
using Lanes = std::array<hn::Vec<Doubles>, lane_count / width>;

HWY_INLINE Lanes all_lanes(double value) {
  Lanes lanes;
  lanes.fill(hn::Set(Doubles(), value));
  return lanes;
}

HWY_INLINE std::array<double, lane_count> values_of(const Lanes& lanes) {
  std::array<double, lane_count> values{};
  for (size_t i = 0; i < lanes.size(); ++i) hn::StoreU(lanes[i], Doubles(), &values[i * width]);
  return values;
}

/// A sum in three short levels (16 values, 16 runs, 8 lanes), so that no value goes through more than 40 roundings.
/// `term` takes and gives a vector.
template <class Term>
HWY_INLINE double sum_of(std::span<const double> values, Term term) {
  constexpr size_t run_size = 16 * lane_count;
  const size_t whole = values.size() / lane_count * lane_count;
  Lanes totals = all_lanes(0);
  for (size_t start = 0; start < values.size(); start += run_size) {
    Lanes run = all_lanes(0);
    for (size_t at = start; at < std::min(start + run_size, whole); at += lane_count) {
      for (size_t i = 0; i < run.size(); ++i)
        run[i] = hn::Add(run[i], term(hn::LoadU(Doubles(), &values[at + i * width])));
    }
    if (start + run_size > whole) {
      std::array<double, lane_count> rest{};
      for (size_t at = whole; at < values.size(); ++at)
        rest[at - whole] = hn::GetLane(term(hn::Set(Doubles(), values[at])));
      for (size_t i = 0; i < run.size(); ++i) totals[i] = hn::Add(totals[i], hn::LoadU(Doubles(), &rest[i * width]));
    }
    for (size_t i = 0; i < run.size(); ++i) totals[i] = hn::Add(totals[i], run[i]);
  }
  const auto lanes = values_of(totals);
  return std::accumulate(lanes.begin(), lanes.end(), 0.0);
}

/// Not with Min and Max, in which processors differ about the sign of zero.
ChannelStats range_of(std::span<const double> values) {
  Lanes low = all_lanes(values[0]);
  Lanes high = low;
  size_t at = 0;
  for (; at + lane_count <= values.size(); at += lane_count) {
    for (size_t i = 0; i < low.size(); ++i) {
      const auto next = hn::LoadU(Doubles(), &values[at + i * width]);
      low[i] = hn::IfThenElse(hn::Lt(next, low[i]), next, low[i]);
      high[i] = hn::IfThenElse(hn::Gt(next, high[i]), next, high[i]);
    }
  }
  ChannelStats range{.min = std::ranges::min(values_of(low)), .max = std::ranges::max(values_of(high))};
  for (const double value : values.subspan(at)) {
    range.min = std::min(range.min, value);
    range.max = std::max(range.max, value);
  }
  return range;
}

/// The corrected two-pass algorithm: distances are taken from a first estimate of the mean, whose error then cancels.
Moments moments_of(std::span<const double> values, double min, double max) {
  const uint64_t count = values.size();
  if (min == max) return {count, static_cast<Real>(min) * count, 0};
  // A power of two brings the values near 1 without rounding them, so that no square overflows or vanishes.
  const double scale = std::ldexp(1.0, -std::clamp(std::ilogb(std::max(-min, max)), -1000, 1000));
  const auto scaled = [=](auto x) HWY_ATTR { return hn::Mul(x, hn::Set(Doubles(), scale)); };
  // The values' leading bits add up without rounding, and the rest is tiny. So the mean does not depend on where
  // blocks begin, which a file's layout and the options decide.
  const auto leading = [=](auto x) HWY_ATTR {
    return hn::Sub(hn::Add(scaled(x), hn::Set(Doubles(), splitter)), hn::Set(Doubles(), splitter));
  };
  const Real sum = static_cast<Real>(sum_of(values, leading)) +
                   sum_of(values, [=](auto x) HWY_ATTR { return hn::Sub(scaled(x), leading(x)); });
  const double centre = static_cast<double>(sum) / static_cast<double>(count);
  const Real offset = sum - static_cast<Real>(centre) * count;
  const Real squares = sum_of(values, [=](auto x) HWY_ATTR {
    const auto distance = hn::Sub(scaled(x), hn::Set(Doubles(), centre));
    return hn::Mul(distance, distance);
  });
  const Real unit = 1 / scale;
  return {count, sum * unit, std::max<Real>(squares - offset * offset / count, 0) * unit * unit};
}

/// The compiler vectorises it where the stride is a constant.
template <class T, class Stride>
HWY_INLINE void widen(const T* __restrict samples, Stride stride, size_t count, double* __restrict values) {
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<double>(samples[i * stride]);
}

template <class T>
void add_blocks(std::span<const T> samples, std::optional<double> nodata, std::span<ChannelStats> channels) {
  const NodataTest is_missing(nodata);
  const size_t stride = channels.size();
  alignas(64) std::array<double, block_size> values;
  for (size_t start = 0; start < samples.size(); start += block_size * stride) {
    for (size_t channel = 0; channel < stride; ++channel) {
      size_t count = std::min(block_size, (samples.size() - start) / stride);
      const T* const first = &samples[start + channel];
      if (stride == 1) widen(first, std::integral_constant<size_t, 1>(), count, values.data());
      if (stride == 3) widen(first, std::integral_constant<size_t, 3>(), count, values.data());
      if (stride != 1 && stride != 3) widen(first, stride, count, values.data());
      // Most blocks have nothing to leave out, and their loops then have no branches.
      if (nodata || sum_of({values.data(), count}, [](auto x) HWY_ATTR { return hn::Sub(x, x); }) != 0)
        count = static_cast<size_t>(std::remove_if(values.data(), values.data() + count, is_missing) - values.data());
      if (count == 0) continue;
      ChannelStats block = range_of({values.data(), count});
      block.moments = moments_of({values.data(), count}, block.min, block.max);
      channels[channel].merge(block);
    }
  }
}

}  // namespace pixstat::float_sums::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pixstat::inline stats {

template <class T>
void add_floats(std::span<const T> samples, std::optional<double> nodata, std::span<ChannelStats> channels) {
  using namespace float_sums;
  PIXSTAT_SIMD(add_blocks<T>)(samples, nodata, channels);
}

template void add_floats(std::span<const Half>, std::optional<double>, std::span<ChannelStats>);
template void add_floats(std::span<const float>, std::optional<double>, std::span<ChannelStats>);
template void add_floats(std::span<const double>, std::optional<double>, std::span<ChannelStats>);

}  // namespace pixstat::inline stats
#endif
