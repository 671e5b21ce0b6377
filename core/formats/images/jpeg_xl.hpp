#pragma once

#include <string>

namespace pixstat {

/// Changes when the helper program pixstat-jxl, or libjxl where the build found it, is replaced.
std::string jpeg_xl_id();

}  // namespace pixstat
