#pragma once

#include "core/base/json.hpp"
#include "core/formats/chunked/chunked_array.hpp"

namespace pixstat {

/// The array at `path` in the store, from its .zarray or zarr.json. Throws std::logic_error or JSON's exceptions.
ChunkedArray zarr_array(std::shared_ptr<const StoredFolder> store, const std::string& path, const Json& metadata,
                        const Json& attributes);

}  // namespace pixstat
