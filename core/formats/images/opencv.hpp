#pragma once

#include <functional>
#include <initializer_list>

#include "core/image/pixels.hpp"

namespace pixstat {

/// Mends the pixels, or what is said of them, where OpenCV's differ from Pillow's. They are already RGB, not BGR.
using OpenCvFix = std::function<void(ImageInfo& info, uint8_t* pixels)>;

/// Decodes the file that `pieces` make up. With `as_color`, OpenCV is asked for 8-bit RGB.
void decode_in_module(std::initializer_list<Bytes> pieces, bool as_color, const OpenCvFix& fix, PixelSink& sink);

/// An OpenCvResize.
void resize_in_module(const Raster& from, Raster& to, bool by_area);

/// A JPEG of 8-bit gray or RGB pixels.
std::string encode_in_module(const Raster& image);

/// Changes when OpenCV's libraries, where the build found them, are replaced. It loads none of them.
std::string opencv_id();

}  // namespace pixstat
