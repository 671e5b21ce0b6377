#pragma once

#include <string>

namespace pixstat::inline base {

/// For an encoding of single bytes, as iconv names it. The text itself if it is not in that encoding.
std::string to_utf8(std::string text, const char* encoding);

}  // namespace pixstat::inline base
