#pragma once

#include <string>

namespace pixstat {

/// Changes when the program or the library that decodes video is replaced.
std::string video_id();

}  // namespace pixstat
