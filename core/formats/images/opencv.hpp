#pragma once

#include "core/image/raster.hpp"

namespace pixstat::inline formats {

/// An OpenCvResize that runs in the helper program pixstat-opencv.
void resize_with_opencv(const Raster& from, Raster& to, bool by_area);

}  // namespace pixstat::inline formats
