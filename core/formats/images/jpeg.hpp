#pragma once

#include "core/image/pixels.hpp"

namespace pixstat::inline formats {

/// The pixels, notes and errors are the same with the fast path and without. Returns how many rows it gave.
size_t decode_jpeg(Bytes bytes, PixelSink& sink, bool tries_fast_path);

}  // namespace pixstat::inline formats
