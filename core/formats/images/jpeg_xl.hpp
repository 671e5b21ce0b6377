#pragma once

#include <string>

namespace pixstat::inline formats {

/// Changes when the helper program pixstat-jxl, or libjxl where the build found it, is replaced.
std::string jpeg_xl_id();

}  // namespace pixstat::inline formats
