#pragma once

#include <memory>

#include "core/storage/stream.hpp"

namespace pixstat {

/// The content of a gzip, bzip2, xz or zstd stream, which must outlive the result. Null if it is none of those.
std::unique_ptr<Stream> open_compressed(Stream& stream);

}  // namespace pixstat
