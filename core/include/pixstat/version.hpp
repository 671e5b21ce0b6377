#pragma once

#include <string_view>

namespace pixstat {

/// CMakeLists.txt reads it from here.
inline constexpr std::string_view version = "0.2.0";

}  // namespace pixstat
