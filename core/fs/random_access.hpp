#pragma once

#include "core/fs/byte_source.hpp"
#include "core/fs/stream.hpp"

namespace pixstat::inline fs {

/// All of a stream that has only been peeked at, for workers that may outlive the stream. It is the file itself where
/// that can seek, and otherwise a copy: in memory if it is small, and else in a temporary file.
SharedBytes random_access(Stream& stream);

/// Copies the next `size` bytes, or as many as there are, into a temporary file.
SharedBytes spool(Stream& stream, uint64_t size);

}  // namespace pixstat::inline fs
