#pragma once

#include <string>

namespace pixstat::inline formats {

/// Changes when the program or the library that decodes video is replaced.
std::string video_id();

}  // namespace pixstat::inline formats
