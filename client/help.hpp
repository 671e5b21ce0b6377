#pragma once

#include "client/flag.hpp"

/// A command's own help has {SOURCE}, {DOC} and {RELEASE} where the explanations of those words go.
namespace pixstat::inline client {

/// What --help prints.
std::string help_text(std::string_view own_help, const std::vector<Flag>& flags);
/// The same, as the rows that --describe prints.
std::string help_rows(std::string_view command, std::string_view own_help, const std::vector<Flag>& flags);

}  // namespace pixstat::inline client
