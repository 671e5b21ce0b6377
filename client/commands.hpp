#pragma once

#include <algorithm>
#include <array>
#include <string_view>

/// Each command takes its arguments from `front_end()`, and returns the exit code or throws Error.
namespace pixstat::inline client {

int scan_command();
int ls_command();
int init_command();
int clean_command();
int serve_command();
int watch_command();
int merge_command();
int compare_command();
int report_command();
int export_command();
int attach_command();
int inspect_command();
int verify_command();
int bake_command();

struct Command {
  std::string_view name;
  int (*run)() = nullptr;
  /// The command's own operands and flags make a scan, so advice is added to those.
  bool scans = false;
};

inline constexpr std::array commands{
    Command{"scan", scan_command, true},   Command{"ls", ls_command, true},     Command{"init", init_command, true},
    Command{"clean", clean_command, true}, Command{"serve", serve_command},     Command{"watch", watch_command, true},
    Command{"merge", merge_command},       Command{"compare", compare_command}, Command{"report", report_command},
    Command{"export", export_command},     Command{"attach", attach_command},   Command{"inspect", inspect_command},
    Command{"verify", verify_command},     Command{"bake", bake_command}};

inline bool is_command(std::string_view word) {
  return std::ranges::count(commands, word, &Command::name) > 0;
}

}  // namespace pixstat::inline client
