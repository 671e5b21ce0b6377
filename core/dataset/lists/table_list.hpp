#pragma once

#include "core/dataset/lists/list_file.hpp"
#include "core/dataset/lists/listed_feed.hpp"

namespace pixstat::inline dataset {

/// The files that the rows of a Parquet or an Arrow file name. Relative paths are tried in `start` first.
std::unique_ptr<Feed> read_table_list(ListFile file, const std::string& start, const ListContext& context);

}  // namespace pixstat::inline dataset
