#pragma once

#include <map>
#include <vector>

#include "core/formats/format.hpp"

namespace pixstat::inline formats {

/// The images in one serialized tf.Example, named by `index`, or why there are none.
std::vector<Entry> images_in_example(Bytes example, uint64_t index, const ReadOptions& options);
/// The first value of each feature that is no image, as text. Empty if it is no tf.Example.
std::map<std::string, std::string> cells_in_example(Bytes example);

}  // namespace pixstat::inline formats
