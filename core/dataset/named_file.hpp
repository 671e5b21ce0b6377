#pragma once

#include "core/dataset/filter.hpp"
#include "core/dataset/item.hpp"

namespace pixstat {

/// Gives `row` the file at `path`, or a verdict. The row lies in `container`, which is its table if `is_table`, and
/// otherwise an archive around that.
void follow_row(const Item& container, bool is_table, const std::string& path, const Filter& filter, Item& row);

}  // namespace pixstat
