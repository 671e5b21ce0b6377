#pragma once

#include "core/formats/reader.hpp"

namespace pixstat::inline formats {

/// A larger member of a zip must count towards the pipeline's memory, and so is not left to a worker.
inline constexpr uint64_t max_deferred_zip_bytes = 16 << 20;

/// Lists a zip on disk from its directory alone, where libarchive would read each member's header on one thread. Null
/// unless every member is a small, ordinary file or a folder with an ASCII name. The stream is left at its start.
std::unique_ptr<Reader> open_plain_zip(Stream& zip);

}  // namespace pixstat::inline formats
