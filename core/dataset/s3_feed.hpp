#pragma once

#include "core/dataset/browse.hpp"
#include "core/dataset/source.hpp"

/// A source of the form s3://bucket/prefix, which is a folder or one object. `storage` must have its store.
namespace pixstat::inline dataset {

/// As walk_folder, but in the order of the keys.
std::unique_ptr<Feed> walk_s3(const Source& source, const std::string& name, size_t within_at, const Storage& storage,
                              const Selection& selection);

Overview browse_s3(const Source& folder, const Storage& storage);

}  // namespace pixstat::inline dataset
