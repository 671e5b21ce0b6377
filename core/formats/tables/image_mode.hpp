#pragma once

#include <memory>
#include <string_view>

#include "core/image/unit.hpp"

namespace pixstat::inline formats {

/// The unit as Pillow's `convert(mode)` makes it, which Hugging Face calls for an `Image(mode=...)`. An empty mode
/// leaves it as it is. Its decoding throws BadImage where pixstat cannot convert it.
std::unique_ptr<Unit> in_image_mode(std::unique_ptr<Unit> unit, std::string_view mode);

}  // namespace pixstat::inline formats
