#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/options/table.hpp"

namespace pixstat::inline client {

using Arguments = std::span<const std::string>;

struct Flag {
  /// Without its hyphens.
  std::string name;
  /// Empty for a flag that takes no value.
  std::string_view value_name;
  std::string_view help;
  std::function<void(const std::string& value)> set;
  char letter = 0;
  /// `set` is also called for each number that follows the value.
  bool takes_more_numbers = false;
};

inline auto store(bool& given) {
  return [&given](const std::string& /*value*/) { given = true; };
}

inline auto store(std::optional<std::string>& given) {
  return [&given](const std::string& value) { given = value; };
}

/// The flag for an option of a scan.
Flag flag_for(const OptionSpec& spec, Options& options);

/// Sets the given flags, and returns the other arguments. Throws Error.
std::vector<std::string> parse_arguments(Arguments arguments, const std::vector<Flag>& flags);

/// The same, but with --help it prints `help` and the flags, and returns nullopt.
std::optional<std::vector<std::string>> parse_command(Arguments arguments, std::string_view help,
                                                      std::vector<Flag> flags);

}  // namespace pixstat::inline client
