#pragma once

#include <optional>

#include "core/image/taps.hpp"

/// Each gives the kept part of the resized image. `source` holds at least what the taps reach.
namespace pixstat::inline image {

/// For 8-bit pixels that are all present, in Pillow's fixed-point arithmetic.
Raster resample_bytes(const Raster& source, const Taps& across, const Taps& down);

/// The whole image, from a whole source of such pixels, in the fixed-point arithmetic of OpenCV's INTER_LINEAR.
Raster resample_bytes_as_opencv(const Raster& source, size_t width, size_t height);

/// Which samples are missing, in addition to NaN and the infinities.
struct Gaps {
  std::optional<double> nodata;
  /// If set, a byte for each of the source's pixels, which is 0 where the whole pixel has none.
  const Raster* present = nullptr;
};

/// For any type, in double. A sample is missing where its nearest source is, and no missing one enters its neighbours.
Raster resample_deep(const Raster& source, const Gaps& gaps, const Taps& across, const Taps& down);

/// cv::resize of all of `from` to the size of `to`, for the types that OpenCV has and up to four channels.
using OpenCvResize = void (*)(const Raster& from, Raster& to, bool by_area);

/// The whole resized image, from a whole source, with gaps as in resample_deep.
Raster resample_in_opencv(const Raster& source, const Gaps& gaps, size_t width, size_t height, bool by_area,
                          OpenCvResize resize);

/// The type that resample_deep and resample_in_opencv return: float16 becomes float32.
inline SampleType resampled_type(SampleType type) {
  return type == SampleType::float16 ? SampleType::float32 : type;
}

}  // namespace pixstat::inline image
