#pragma once

#include <string>

#include "pixstat/document.hpp"

namespace pixstat::inline client {

/// The human-readable result: the channels, what was found, and a line to paste. If the images seem to include masks,
/// that line is replaced by `command` with --exclude flags.
std::string render_table(const Document& document, const std::string& command);

}  // namespace pixstat::inline client
