#pragma once

#include "core/dataset/browse.hpp"
#include "core/dataset/source.hpp"

/// A source of the form s3://bucket/prefix, which is a folder or one object. `reading` must have its store.
namespace pixstat {

/// As walk_folder, but in the order of the keys, and with small images fetched well ahead. A folder's paths begin
/// with `name`.
std::unique_ptr<Feed> walk_s3(const Source& source, size_t source_index, const std::string& name,
                              const Reading& reading);

Overview browse_s3(const Source& folder, const Reading& reading);

}  // namespace pixstat
