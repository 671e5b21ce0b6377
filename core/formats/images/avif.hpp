#pragma once

#include <string>

namespace pixstat::inline formats {

/// Changes when the helper program pixstat-avif, or libavif where the build found it, is replaced.
std::string avif_id();

}  // namespace pixstat::inline formats
