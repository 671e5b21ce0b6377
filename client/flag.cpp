#include "client/flag.hpp"

#include <algorithm>

#include "core/options/scan_command.hpp"

namespace pixstat::inline client {

std::string Flag::option() const {
  std::string option = name;
  std::ranges::replace(option, '-', '_');
  return option;
}

void add_flags(OptionGroup group, std::vector<Flag> more, std::vector<Flag>& flags) {
  for (Flag& flag : more) flags.emplace_back(std::move(flag)).group = group;
}

void add_scan_flags(std::string_view command, Options& options, std::vector<Flag>& flags) {
  for (const OptionSpec& spec : option_specs()) {
    if (!takes_option(command, spec)) continue;
    const auto set = [&spec, &options](const std::string& value) {
      set_option(options, spec, value, "--" + flag_name(spec.name));
    };
    flags.push_back({.name = flag_name(spec.name),
                     .value_name = spec.value_name,
                     .help = spec.help,
                     .set = set,
                     .values = spec.repeats() ? Flag::Values::repeated : Flag::Values::one,
                     .choices = {spec.known_words().begin(), spec.known_words().end()},
                     .separator = spec.traits.separator,
                     .takes_false = spec.type == OptionSpec::Type::flag,
                     .group = spec.group});
  }
}

}  // namespace pixstat::inline client
