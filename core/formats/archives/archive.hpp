#pragma once

#include "core/formats/format.hpp"

namespace pixstat::inline formats {

extern const Format zip_format;

/// For bzip2, xz and zstd.
std::unique_ptr<Stream> open_libarchive_filter(Stream& stream);

}  // namespace pixstat::inline formats
