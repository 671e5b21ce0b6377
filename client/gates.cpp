#include "client/gates.hpp"

#include "core/options/scan_command.hpp"

namespace pixstat::inline client {

std::vector<Flag> gate_flags(Gates& gates) {
  std::vector<Flag> flags;
  for (const GateSpec& spec : gate_specs()) {
    const std::string name = flag_name(spec.name);
    flags.push_back({name, spec.value_name, spec.help,
                     [&gates, &spec, name](const std::string& value) { spec.set(gates, value, "--" + name); }});
  }
  flags.push_back(
      {"same-data", "", "fail unless both datasets have the same images, byte for byte", store(gates.same_data)});
  for (Flag& flag : flags) flag.group = OptionGroup::checks;
  return flags;
}

}  // namespace pixstat::inline client
