#include "core/accumulate/value_map.hpp"

#include <algorithm>
#include <limits>

namespace pixstat::inline accumulate {

ValueMap::ValueMap(const SampleFormat& input, const CountOptions& options)
    : input_(input), output_(input), clip_(options.clip) {
  const bool needs_values = clip_ || options.background || options.histograms || options.covariance || options.audit;
  const bool clips_in_type =
      clip_ && !input.nodata && with_sample_type(input.type, [&]<class T>(T) {
        if constexpr (std::is_integral_v<T>) {
          return std::trunc(clip_->low) == clip_->low && std::trunc(clip_->high) == clip_->high &&
                 clip_->low <= std::numeric_limits<T>::max() && clip_->high >= std::numeric_limits<T>::min();
        } else {
          return false;
        }
      });
  makes_doubles_ = input.rescale.is_identity() ? clip_ && !clips_in_type : needs_values;
  if (makes_doubles_) output_ = {SampleType::float64, input.samples};
}

Bytes ValueMap::apply(Bytes samples) {
  if (!makes_doubles_ && !clip_) return samples;
  const ClipRange clip = clip_.value_or(ClipRange{-HUGE_VAL, HUGE_VAL});
  with_sample_type(input_.type, [&]<class T>(T) {
    const std::span<const T> values = as_samples<T>(samples);
    mapped_.resize(values.size() * bytes_of(output_.type));
    if (makes_doubles_) {
      const NodataTest is_missing(input_.nodata);
      std::ranges::transform(
          values, reinterpret_cast<double*>(mapped_.data()), [&, rescale = input_.rescale](T sample) {
            const auto value = static_cast<double>(sample);
            return is_missing(value) ? NAN : std::clamp(value * rescale.slope + rescale.intercept, clip.low, clip.high);
          });
    } else if constexpr (std::is_integral_v<T>) {
      const auto low = static_cast<T>(std::max<double>(clip.low, std::numeric_limits<T>::min()));
      const auto high = static_cast<T>(std::min<double>(clip.high, std::numeric_limits<T>::max()));
      std::ranges::transform(values, reinterpret_cast<T*>(mapped_.data()),
                             [=](T value) { return std::clamp(value, low, high); });
    }
  });
  return mapped_.bytes();
}

}  // namespace pixstat::inline accumulate
