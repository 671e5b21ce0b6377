#pragma once

#include <vector>

#include "core/formats/format.hpp"

namespace pixstat::inline formats {

/// The images in one serialized tf.Example, named by `index`, or why there are none.
std::vector<Entry> images_in_example(Bytes example, uint64_t index, const ReadOptions& options);

}  // namespace pixstat::inline formats
