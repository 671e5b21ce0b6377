#pragma once

#include <optional>
#include <vector>

#include "core/base/bytes.hpp"
#include "core/image/kind.hpp"
#include "core/stats/integer_sums.hpp"
#include "core/stats/moments.hpp"

namespace pixstat::inline stats {

/// The sums over one image, or over part of it, in whichever way suits its sample type.
class ImageSums {
 public:
  /// `nodata` must be a value of `type`.
  ImageSums(SampleType type, size_t samples_per_pixel, std::optional<double> nodata);

  /// Takes whole pixels, or with `plane` that one sample of each.
  void consume(Bytes samples, std::optional<size_t> plane = std::nullopt);
  void merge(const ImageSums& other);
  /// The first `channels` samples' statistics, as those of one whole image.
  std::vector<ChannelStats> finalize(size_t channels) const;

 private:
  SampleType type_;
  std::optional<double> nodata_;
  std::vector<IntegerSums> integers_;  // One of these two stays empty.
  std::vector<ChannelStats> floats_;
};

}  // namespace pixstat::inline stats
