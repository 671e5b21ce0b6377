#pragma once

#include "core/image/pixels.hpp"
#include "core/image/preprocess.hpp"

namespace pixstat::inline accumulate {

/// The options that say how a unit's pixels are counted.
struct CountOptions {
  ColorMode color = ColorMode::automatic;
  std::optional<Rgb> blend;
  std::optional<double> nodata;
  std::optional<double> nodata_high;
  std::optional<double> background;
  bool stored = false;
  std::optional<ClipRange> clip;
  Preprocessing preprocessing;
  bool exif = false;
  bool histograms = false;
  bool covariance = false;
  bool audit = false;
  bool hashes = false;
  bool classes = false;
  OpenCvResize opencv_resize = nullptr;
};

}  // namespace pixstat::inline accumulate
