#pragma once

#include "core/formats/arrays/strided_array.hpp"

namespace pixstat::inline formats {

/// The unit of one image's bare little-endian samples.
std::unique_ptr<Unit> array_unit(const ImageInfo& info, Buffer samples, bool channels_first = false);

}  // namespace pixstat::inline formats
