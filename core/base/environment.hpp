#pragma once

#include <string>
#include <string_view>

namespace pixstat::inline base {

/// The first of these variables that is set, or nothing. Throws Error.
std::string variable(std::initializer_list<const char*> names);

/// With a leading ~ and each $VARIABLE replaced.
std::string expanded_path(std::string_view path);

}  // namespace pixstat::inline base
