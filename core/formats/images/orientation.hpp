#pragma once

#include "core/image/raster.hpp"
#include "core/fs/byte_source.hpp"

namespace pixstat {

// How a file's EXIF data asks for it to be turned. These do not throw BadImage.
Orientation jpeg_orientation(const ByteSource& file);
Orientation png_orientation(const ByteSource& file);
Orientation tiff_orientation(const ByteSource& file);
Orientation webp_orientation(const ByteSource& file);

}  // namespace pixstat
