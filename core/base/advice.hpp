#pragma once

#include <functional>

#include "pixstat/error.hpp"

namespace pixstat::inline base {

/// For one question about a file.
inline constexpr size_t max_commands = 6;

/// Adds globs to the option include or exclude.
Advice with_globs(const std::string& option, const std::vector<std::string>& globs, std::string note);
/// For an error that this option's value has caused. The page marks its field.
Advice without_option(std::string_view option);
/// Does `work`, which depends on this option's value. If the value may have caused its Error, and that has no advice of
/// its own, it gets `without_option`. An empty name blames none.
void blame_option(std::string_view option, const std::function<void()>& work);
/// The globs of the last advice that does nothing but exclude files. Empty if there is none.
std::vector<std::string> excluded_by(const std::vector<Advice>& advice);
/// Appends the advice whose options are new, while the list is short enough to read.
void add_advice(std::vector<Advice>& advice, const std::vector<Advice>& more);

}  // namespace pixstat::inline base
