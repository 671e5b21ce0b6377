#pragma once

#include <cstdint>
#include <limits>

#include "core/stats/real.hpp"

namespace pixstat::inline stats {

/// Welford's state, with the sum in place of the mean, since a sum of integers stays exact.
struct Moments {
  uint64_t count = 0;
  Real sum = 0;
  /// The sum of squared distances from the mean.
  Real m2 = 0;

  /// The one merge, for blocks, images, files and shards alike.
  void merge(const Moments& other);

  /// Undefined for a count of 0.
  Real mean() const { return sum / count; }
  /// Of the population. Undefined for a count of 0.
  Real variance() const { return m2 / count; }

  bool operator==(const Moments&) const = default;
};

/// The statistics of one channel, for part of an image or for any number of images.
struct ChannelStats {
  Moments moments;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  /// The images' own sample stds (ddof 1), summed, and how many images have one.
  Real image_std_sum = 0;
  uint64_t image_std_count = 0;

  void merge(const ChannelStats& other);
  /// Declares the values so far to be one whole image.
  void close_image();
  /// As if every value had been multiplied by `slope`, and `intercept` added.
  ChannelStats rescaled(double slope, double intercept = 0) const;

  bool operator==(const ChannelStats&) const = default;
};

}  // namespace pixstat::inline stats
