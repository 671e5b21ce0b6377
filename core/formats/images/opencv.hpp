#pragma once

#include <string>

#include "core/image/raster.hpp"

namespace pixstat::inline formats {

/// An OpenCvResize that runs in the helper program pixstat-opencv.
void resize_with_opencv(const Raster& from, Raster& to, bool by_area);

/// Changes when that helper, or OpenCV's libraries where the build found them, are replaced. It loads none of them.
std::string opencv_id();

}  // namespace pixstat::inline formats
