#pragma once

#include "core/dataset/item.hpp"

namespace pixstat::inline dataset {

/// Gives the items of `feed` with their files' starts already fetched, and keeps `connections` busy with those to come.
/// A file for which `is_known` holds is not fetched.
std::unique_ptr<Feed> prefetched(std::unique_ptr<Feed> feed, size_t connections,
                                 std::function<bool(const Item&)> is_known);

}  // namespace pixstat::inline dataset
