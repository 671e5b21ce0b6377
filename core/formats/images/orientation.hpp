#pragma once

#include "core/fs/byte_source.hpp"
#include "core/image/raster.hpp"

namespace pixstat::inline formats {

// How a file's EXIF data asks for it to be turned. These do not throw BadImage.
Orientation jpeg_orientation(const ByteSource& file);
Orientation png_orientation(const ByteSource& file);
Orientation tiff_orientation(const ByteSource& file);
Orientation webp_orientation(const ByteSource& file);

}  // namespace pixstat::inline formats
