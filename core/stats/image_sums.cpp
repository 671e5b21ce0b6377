#include "core/stats/image_sums.hpp"

#include "core/stats/float_sums.hpp"

namespace pixstat::inline stats {

ImageSums::ImageSums(SampleType type, size_t samples_per_pixel, std::optional<double> nodata)
    : type_(type), nodata_(nodata) {
  if (with_sample_type(type, []<class T>(T) { return std::is_integral_v<T>; })) {
    integers_.resize(samples_per_pixel);
  } else {
    floats_.resize(samples_per_pixel);
  }
}

void ImageSums::consume(Bytes samples, std::optional<size_t> plane) {
  const auto chosen = [&](auto& channels) { return plane ? std::span(&channels.at(*plane), 1) : std::span(channels); };
  with_sample_type(type_, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      add_integers<T>(as_samples<T>(samples), nodata_ ? std::optional(static_cast<T>(*nodata_)) : std::nullopt,
                      chosen(integers_));
    } else {
      add_floats<T>(as_samples<T>(samples), nodata_, chosen(floats_));
    }
  });
}

void ImageSums::merge(const ImageSums& other) {
  for (size_t i = 0; i < integers_.size(); ++i) integers_[i].merge(other.integers_.at(i));
  for (size_t i = 0; i < floats_.size(); ++i) floats_[i].merge(other.floats_.at(i));
}

std::vector<ChannelStats> ImageSums::finalize(size_t channels) const {
  std::vector<ChannelStats> stats(channels);
  with_sample_type(type_, [&]<class T>(T) {
    for (size_t i = 0; i < channels; ++i) {
      if constexpr (std::is_integral_v<T>) {
        stats[i] = integers_.at(i).stats(std::numeric_limits<T>::min());
      } else {
        stats[i] = floats_.at(i);
      }
      stats[i].close_image();
    }
  });
  return stats;
}

}  // namespace pixstat::inline stats
