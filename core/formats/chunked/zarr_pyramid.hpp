#pragma once

#include "core/base/json.hpp"
#include "core/formats/chunked/chunked_array.hpp"

namespace pixstat::inline formats {

/// For a pyramid that is not OME-Zarr's, whose levels may be groups of variables, and may come in any order. `arrays`
/// are all those below the group at `path`. Each is told its `full_level`, unless it is the largest of its variable.
void find_full_levels(const Json& multiscales, const std::string& path, std::span<ChunkedArray> arrays);

}  // namespace pixstat::inline formats
