#include "core/stats/integer_sums.hpp"

#include "core/stats/kernels.hpp"

namespace pixstat::inline stats {

ChannelStats IntegerSums::stats(int64_t lowest) const {
  if (count == 0) return {};
  // With sum = q count + r, M2 = squares - sum^2 / count = squares - q (sum + r) - r^2 / count, in which all but the
  // last, small term is exact.
  const auto q = static_cast<uint64_t>(sum / count);
  const Uint128 r = sum - Uint128{q} * count;
  const Uint128 whole = squares - Uint128{q} * sum - Uint128{q} * r;
  const auto true_sum = static_cast<__int128_t>(sum) + static_cast<__int128_t>(lowest) * count;
  return {.moments = {count, static_cast<Real>(true_sum), static_cast<Real>(whole) - static_cast<Real>(r * r) / count},
          .min = static_cast<double>(lowest + min),
          .max = static_cast<double>(lowest + max)};
}

template <class T>
void add_integers(std::span<const T> samples, std::optional<T> nodata, std::span<IntegerSums> channels) {
  using Unsigned = std::make_unsigned_t<T>;
  // Flipping the sign bit is the shift.
  constexpr auto sign = static_cast<Unsigned>(std::numeric_limits<T>::min());
  const auto shifted = [](T sample) { return static_cast<Unsigned>(static_cast<Unsigned>(sample) ^ sign); };

  size_t done = 0;
  if constexpr (sizeof(T) <= 2) {
    const KernelOptions options{.flip = sign, .has_nodata = nodata.has_value(), .nodata = shifted(nodata.value_or(0))};
    done = add_vectors({reinterpret_cast<const Unsigned*>(samples.data()), samples.size()}, options, channels);
  }
  for (size_t pixel = done; pixel < samples.size(); pixel += channels.size()) {
    for (size_t channel = 0; channel < channels.size(); ++channel) {
      const T sample = samples[pixel + channel];
      if (sample == nodata) continue;
      const uint32_t value = shifted(sample);
      const uint64_t square = uint64_t{value} * value;
      channels[channel].merge({1, value, square, value, value});
    }
  }
}

template void add_integers(std::span<const uint8_t>, std::optional<uint8_t>, std::span<IntegerSums>);
template void add_integers(std::span<const int8_t>, std::optional<int8_t>, std::span<IntegerSums>);
template void add_integers(std::span<const uint16_t>, std::optional<uint16_t>, std::span<IntegerSums>);
template void add_integers(std::span<const int16_t>, std::optional<int16_t>, std::span<IntegerSums>);
template void add_integers(std::span<const uint32_t>, std::optional<uint32_t>, std::span<IntegerSums>);
template void add_integers(std::span<const int32_t>, std::optional<int32_t>, std::span<IntegerSums>);

}  // namespace pixstat::inline stats
