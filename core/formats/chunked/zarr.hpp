#pragma once

#include "core/formats/reader.hpp"

namespace pixstat::inline formats {

/// Whether a file of this name makes its folder a Zarr store.
inline bool is_zarr_marker(std::string_view name) {
  return name == ".zarray" || name == ".zgroup" || name == "zarr.json";
}

/// Throws BrokenContainer.
std::unique_ptr<Reader> open_zarr(const std::shared_ptr<const StoredFolder>& store, std::string_view path,
                                  const ReadOptions& options);

}  // namespace pixstat::inline formats
