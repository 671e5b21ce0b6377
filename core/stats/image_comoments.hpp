#pragma once

#include "core/stats/comoments.hpp"
#include "core/stats/kernels.hpp"

namespace pixstat::inline stats {

/// The comoments of one image. Those of 8-bit RGB stay whole numbers until the end, which is far faster.
class ImageComoments {
 public:
  /// Of a pixel's `samples`, the first `channels` count.
  ImageComoments(SampleType type, size_t samples, size_t channels, std::optional<double> nodata)
      : type_(type), samples_(samples), channels_(channels), nodata_(nodata) {}

  void consume(Bytes pixels);
  Comoments finish() const;

 private:
  SampleType type_;
  size_t samples_;
  size_t channels_;
  std::optional<double> nodata_;
  RgbProducts rgb_;
  Comoments others_;
};

}  // namespace pixstat::inline stats
