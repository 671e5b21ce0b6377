#pragma once

#include "core/formats/format.hpp"

namespace pixstat::inline formats {

/// The formats that are recognised only in order to say what to do about them.
std::span<const Format> unsupported_formats();

}  // namespace pixstat::inline formats
