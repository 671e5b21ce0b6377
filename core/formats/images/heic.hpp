#pragma once

#include <string>

namespace pixstat::inline formats {

/// Changes when the helper program pixstat-heic, or libheif or libde265 where the build found them, is replaced.
std::string heic_id();

}  // namespace pixstat::inline formats
