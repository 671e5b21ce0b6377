#include "core/stats/clipping.hpp"

#include <algorithm>
#include <limits>
#include <vector>

namespace pixstat::inline stats {
namespace {

/// Samples are taken as rows of this many pixels and counted by column, in their own width, which a compiler
/// vectorises.
constexpr size_t row_pixels = 64;
/// An 8-bit counter would overflow after this.
constexpr size_t max_rows = 255;

/// One value at a time: g++ 12 makes branches of two comparisons in one loop.
template <class T, class Counter>
void count_equal(const T* __restrict row, size_t size, T value, Counter* __restrict counters) {
  for (size_t i = 0; i < size; ++i) counters[i] += static_cast<Counter>(row[i] == value);
}

template <class T>
void count_ends(std::span<const T> values, size_t samples, std::optional<double> nodata, std::span<Clipped> channels) {
  const size_t width = samples * row_pixels;
  std::vector<std::make_unsigned_t<T>> counters;
  for (size_t start = 0; start < values.size(); start += max_rows * width) {
    counters.assign(2 * width, 0);
    for (size_t at = start; at < std::min(start + max_rows * width, values.size()); at += width) {
      const size_t size = std::min(width, values.size() - at);
      count_equal(&values[at], size, std::numeric_limits<T>::min(), counters.data());
      count_equal(&values[at], size, std::numeric_limits<T>::max(), &counters[width]);
    }
    for (size_t channel = 0; channel < channels.size(); ++channel) {
      Clipped found;
      for (size_t i = channel; i < width; i += samples)
        found = {found.low + counters[i], found.high + counters[width + i]};
      channels[channel].low += nodata == std::numeric_limits<T>::min() ? 0 : found.low;
      channels[channel].high += nodata == std::numeric_limits<T>::max() ? 0 : found.high;
    }
  }
}

}  // namespace

void count_clipped(Bytes pixels, SampleType type, size_t samples, std::optional<double> nodata,
                   std::span<Clipped> channels) {
  with_sample_type(type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) count_ends(as_samples<T>(pixels), samples, nodata, channels);
  });
}

}  // namespace pixstat::inline stats
