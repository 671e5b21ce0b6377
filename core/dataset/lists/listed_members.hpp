#pragma once

#include "core/dataset/item.hpp"

namespace pixstat::inline dataset {

/// The items of a container that are among its `members`, and then a problem for each member that it lacks.
std::unique_ptr<Feed> only_listed_members(std::unique_ptr<Feed> feed, const Item& container);

}  // namespace pixstat::inline dataset
