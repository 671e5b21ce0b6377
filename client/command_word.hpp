#pragma once

#include <string>
#include <vector>

/// A first word that is no command is a source. These are the cases in which it is meant otherwise, and no source has
/// that name. The words are those after "pixstat".
namespace pixstat::inline client {

/// "help verify" as "verify --help", and "version" as "--version". Throws Error for the help of an unknown command.
std::vector<std::string> with_help_as_flag(std::vector<std::string> words);

/// Throws Error if the first word is a misspelt command, or if a command is among the operands.
void refuse_misplaced_command(const std::vector<std::string>& words, const std::vector<std::string>& operands);

}  // namespace pixstat::inline client
