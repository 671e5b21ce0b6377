#pragma once

#include <memory>

#include "core/fs/stream.hpp"

namespace pixstat::inline formats {

/// With gzip, bzip2, xz or zstd.
bool is_compressed(Bytes head);
/// The content of such a stream, which must outlive the result. Null if it is none of those.
std::unique_ptr<Stream> open_compressed(Stream& stream);

/// The same for zlib, whose two first bytes are too few to tell it by.
std::unique_ptr<Stream> open_zlib(Stream& stream);
/// Up to `size` bytes of what `head` inflates to. Empty if it is not the start of so much zlib data.
Buffer zlib_start(Bytes head, size_t size);

}  // namespace pixstat::inline formats
