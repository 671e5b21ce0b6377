#pragma once

#include "core/formats/reader.hpp"
#include "core/fs/byte_source.hpp"

namespace pixstat::inline formats {

/// False where a sidecar cannot change its image's numbers, as for an .aux.xml that holds only a projection.
bool affects_values(std::string_view path, const ByteSource& sidecar);
/// With a note if it would change the numbers of an image whose format has no sidecars.
Skipped skipped_sidecar(std::string_view path, const ByteSource& sidecar);

}  // namespace pixstat::inline formats
