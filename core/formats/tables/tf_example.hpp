#pragma once

#include <vector>

#include "core/dataset/containers.hpp"

namespace pixstat {

/// The images in one serialized tf.Example, named by `index`, or why there are none.
std::vector<Member> images_in_example(Bytes example, uint64_t index, const Reading& reading);

}  // namespace pixstat
