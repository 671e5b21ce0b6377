#pragma once

#include "core/dataset/source.hpp"

namespace pixstat::inline dataset {

/// The folder of the dataset that a list belongs to: its own, or the one above VOC's ImageSets or COCO's annotations.
Source dataset_folder_of(const Source& list, const Storage& storage);

/// The files that `list` names, in its order. Relative paths start at `source`, or without one at the list.
std::unique_ptr<Feed> read_file_list(const FileList& list, const std::optional<Source>& source, const Storage& storage,
                                     const Selection& selection);

}  // namespace pixstat::inline dataset
