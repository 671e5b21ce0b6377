#include "client/commands.hpp"

#include <algorithm>
#include <array>

namespace pixstat::inline client {
namespace {

constexpr std::array commands{
    Command{"scan", scan_command},     Command{"serve", serve_command},     Command{"export", export_command},
    Command{"attach", attach_command}, Command{"inspect", inspect_command}, Command{"verify", verify_command},
    Command{"bake", bake_command},     Command{"merge", merge_command},     Command{"compare", compare_command},
    Command{"report", report_command}, Command{"ls", ls_command},           Command{"clean", clean_command}};

}  // namespace

std::optional<Command> find_command(std::string_view name) {
  const auto* const found = std::ranges::find(commands, name, &Command::name);
  return found == commands.end() ? std::nullopt : std::optional(*found);
}

}  // namespace pixstat::inline client
