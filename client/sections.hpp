#pragma once

#include <string>

#include "pixstat/document.hpp"

namespace pixstat {

/// What options add to the table, each followed by an empty line. Long lists are cut; the JSON has them whole.
std::string render_sections(const Document& document);

}  // namespace pixstat
