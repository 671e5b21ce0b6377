#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/options/table.hpp"

namespace pixstat::inline client {

/// An option of a command. The command line, its help, the manual and JSON requests all follow from these.
struct Flag {
  enum class Values {
    one,
    repeated,
    /// The flag repeats, and also takes each number that follows its value.
    numbers,
  };

  /// Without the hyphens in front.
  std::string name;
  /// Empty for a flag that takes no value.
  std::string_view value_name;
  std::string_view help;
  std::function<void(const std::string& value)> set;
  char letter = 0;
  Values values = Values::one;
  /// Its values, or the usual ones.
  std::vector<std::string_view> choices;
  /// As in OptionTraits.
  char separator = 0;
  /// It takes no value on the command line, but `set` understands "false".
  bool takes_false = false;
  OptionGroup group = OptionGroup::common;

  /// With underscores.
  std::string option() const;
};

inline auto store(bool& given) {
  return [&given](const std::string& /*value*/) { given = true; };
}

inline auto store(std::optional<std::string>& given) {
  return [&given](const std::string& value) { given = value; };
}

inline Flag with_choices(std::span<const std::string_view> choices, Flag flag) {
  flag.choices.assign(choices.begin(), choices.end());
  return flag;
}

inline Flag repeatable(Flag flag) {
  flag.values = Flag::Values::repeated;
  return flag;
}

/// Appends flags that belong to one group.
void add_flags(OptionGroup group, std::vector<Flag> more, std::vector<Flag>& flags);

/// Appends a flag for each option of a scan that the command takes.
void add_scan_flags(std::string_view command, Options& options, std::vector<Flag>& flags);

}  // namespace pixstat::inline client
