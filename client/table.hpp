#pragma once

#include <string>

#include "pixstat/document.hpp"

namespace pixstat {

/// The result for people: the channels, what was found, and a line to paste. Where masks seem to be among the images,
/// it gives `command` with the exclusions instead of that line.
std::string render_table(const Document& document, const std::string& command);

}  // namespace pixstat
