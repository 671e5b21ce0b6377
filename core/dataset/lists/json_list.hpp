#pragma once

#include "core/dataset/lists/list_file.hpp"
#include "core/dataset/lists/listed_feed.hpp"

namespace pixstat::inline dataset {

/// The files that the lines of a JSON Lines file name. Relative paths are tried in `start` first.
std::unique_ptr<Feed> read_json_list(ListFile file, const std::string& start, const ListContext& context);

}  // namespace pixstat::inline dataset
