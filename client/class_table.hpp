#pragma once

#include "pixstat/document.hpp"

namespace pixstat::inline client {

/// A table for each series that has classes, each with an empty line after it.
std::string render_classes(const Document& document);

}  // namespace pixstat::inline client
