#pragma once

#include "core/dataset/source.hpp"

namespace pixstat::inline dataset {

/// Whether a file of this name is read as YOLO's data.yaml.
bool is_yolo_name(std::string_view path);

/// The dataset's folder, which its paths start at. Throws Error.
Source yolo_folder(const Source& file, const Storage& storage);

/// The files of the training split. `top` is the address of the dataset's folder. Throws Error.
std::unique_ptr<Feed> read_yolo_split(const Source& file, const UnitId& top, const Storage& storage,
                                      const Selection& selection);

}  // namespace pixstat::inline dataset
