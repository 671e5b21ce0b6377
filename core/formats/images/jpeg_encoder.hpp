#pragma once

#include <string>

#include "core/image/raster.hpp"

namespace pixstat::inline formats {

/// An RGB JPEG of 8-bit gray or RGB pixels.
std::string encode_jpeg(const Raster& image);

}  // namespace pixstat::inline formats
