#pragma once

#include "core/dataset/source.hpp"

namespace pixstat::inline dataset {

/// Walks a folder, depth first and by name, holding only the names of the folders that it is in. Links are followed
/// and cycles cut. `path` and `within_at` are the folder's own, as in Item.
std::unique_ptr<Feed> walk_folder(const Source& folder, const std::string& path, size_t within_at,
                                  const Storage& storage, const Selection& selection);

}  // namespace pixstat::inline dataset
