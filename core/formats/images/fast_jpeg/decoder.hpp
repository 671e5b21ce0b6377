#pragma once

#include "core/image/pixels.hpp"

struct jpeg_decompress_struct;

namespace pixstat::fast_jpeg {

/// Takes a file in memory whose header has just been read, and hands rows to `sink`, which has begun, from the top.
/// Returns how many: all of them only if the whole file is regular. Each is what libjpeg-turbo gives for it, whatever
/// follows in the file.
size_t decode(const jpeg_decompress_struct& jpeg, PixelSink& sink);

}  // namespace pixstat::fast_jpeg
