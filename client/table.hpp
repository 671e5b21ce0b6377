#pragma once

#include <string>

#include "core/options/scan_command.hpp"
#include "pixstat/document.hpp"

namespace pixstat::inline client {

/// The human-readable result: the channels, what was found, and a line to paste. If the images seem to include masks,
/// that line is replaced by `command` with the advice that leaves them out.
std::string render_table(const Document& document, const ScanCommand& command);

}  // namespace pixstat::inline client
