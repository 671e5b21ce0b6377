#pragma once

#include "helpers/arrow/table.hpp"

namespace pixstat {

/// `field` is the leaf's top-level field in one batch, and must be valid.
std::unique_ptr<LeafReader> read_array_leaf(std::shared_ptr<arrow::Array> field, const Leaf& leaf);

}  // namespace pixstat
