#pragma once

#include "helpers/arrow/ipc_batch.hpp"
#include "helpers/arrow/table.hpp"

namespace pixstat {

/// Arrow's own reader would hold the whole batch. `path` leads to the leaf, and `dictionary` has the parts of the
/// leaf's dictionary if it has one.
std::unique_ptr<LeafReader> read_ipc_leaf(const Input& input, uint64_t rows, const std::vector<IpcArray>& path,
                                          const std::vector<IpcArray>& dictionary);

}  // namespace pixstat
