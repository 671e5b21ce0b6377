#pragma once

#include "core/image/pixels.hpp"

namespace pixstat::inline formats {

/// Decodes a TIFF's tile into `pixels`, which has room for `tile`. What a smaller picture leaves of it must lie outside
/// `used`. With `is_ycc`, its components are Y, Cb and Cr. Throws BadImage.
void decode_jpeg2000_tile(Bytes stream, const ImageInfo& tile, Window used, bool is_ycc, uint8_t* pixels);

}  // namespace pixstat::inline formats
