#pragma once

#include "core/dataset/item.hpp"

namespace pixstat::inline dataset {

/// Gives the items of `feed` with their files' starts already fetched, and keeps `connections` busy with those to come.
/// A file for which `is_known` holds is not fetched.
std::unique_ptr<Feed> prefetched(std::unique_ptr<Feed> feed, size_t connections,
                                 std::function<bool(const Item&)> is_known);

/// The same for the versions of files on the web, which no listing tells.
std::unique_ptr<Feed> with_versions(std::unique_ptr<Feed> feed, size_t connections);

}  // namespace pixstat::inline dataset
