#include "core/stats/clipping.hpp"

#include <algorithm>
#include <limits>
#include <vector>

namespace pixstat {
namespace {

/// Samples are taken as rows of whole pixels and counted by column, in their own width, which a compiler vectorises.
template <class T>
void count_ends(std::span<const T> values, size_t samples, std::optional<double> nodata, std::span<Clipped> channels) {
  using Counter = std::make_unsigned_t<T>;
  constexpr T lowest = std::numeric_limits<T>::min();
  constexpr T highest = std::numeric_limits<T>::max();
  const size_t width = samples * 64;
  std::vector<Counter> counters;
  for (size_t start = 0; start < values.size(); start += 255 * width) {
    counters.assign(2 * width, 0);
    Counter* __restrict const low = counters.data();
    Counter* __restrict const high = low + width;
    for (size_t at = start; at < std::min(start + 255 * width, values.size()); at += width) {
      const T* __restrict const row = &values[at];
      for (size_t i = 0, count = std::min(width, values.size() - at); i < count; ++i) {
        low[i] += row[i] == lowest ? 1 : 0;
        high[i] += row[i] == highest ? 1 : 0;
      }
    }
    for (size_t channel = 0; channel < channels.size(); ++channel) {
      Clipped found;
      for (size_t i = channel; i < width; i += samples) found = {found.low + low[i], found.high + high[i]};
      channels[channel].low += nodata == lowest ? 0 : found.low;
      channels[channel].high += nodata == highest ? 0 : found.high;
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

}  // namespace pixstat
