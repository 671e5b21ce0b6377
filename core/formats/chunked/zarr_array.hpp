#pragma once

#include "core/base/json.hpp"
#include "core/formats/chunked/chunked_array.hpp"

namespace pixstat::inline fs {
class StoredFolder;
}

namespace pixstat::inline formats {

/// The array at `path` in the store, from its .zarray or zarr.json. Throws std::logic_error or JSON's exceptions.
/// In OME-Zarr, the fill value is the background, although many writers name the axes for xarray.
ChunkedArray zarr_array(std::shared_ptr<const StoredFolder> store, const std::string& path, const Json& metadata,
                        const Json& attributes, bool is_ome = false);

}  // namespace pixstat::inline formats
