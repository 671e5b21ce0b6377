#pragma once

#include "pixstat/error.hpp"

namespace pixstat::inline base {

/// For one question about a file.
inline constexpr size_t max_commands = 6;

/// Adds globs to the option include or exclude.
Advice with_globs(const std::string& option, const std::vector<std::string>& globs, std::string note);
/// The globs of the last advice that does nothing but exclude files. Empty if there is none.
std::vector<std::string> excluded_by(const std::vector<Advice>& advice);
/// Appends the advice whose options are new, while the list is short enough to read.
void add_advice(std::vector<Advice>& advice, const std::vector<Advice>& more);

}  // namespace pixstat::inline base
