#pragma once

#include "core/dataset/lists/list_file.hpp"
#include "core/dataset/lists/listed_feed.hpp"

namespace pixstat::inline dataset {

bool begins_as_json(ListFile& file);

/// The files in the `images` of a COCO or LVIS annotation file. Relative paths are tried in `start` first.
std::unique_ptr<Feed> read_coco_list(ListFile file, const std::string& start, const ListContext& context);

}  // namespace pixstat::inline dataset
