#pragma once

#include "client/arguments.hpp"

/// Each takes the arguments after its name, and returns the exit code or throws Error.
namespace pixstat::inline client {

int scan_command(Arguments arguments);
int ls_command(Arguments arguments);
int clean_command(Arguments arguments);
int serve_command(Arguments arguments);
int merge_command(Arguments arguments);
int compare_command(Arguments arguments);
int report_command(Arguments arguments);
int export_command(Arguments arguments);
int attach_command(Arguments arguments);
int inspect_command(Arguments arguments);
int verify_command(Arguments arguments);
int bake_command(Arguments arguments);

struct Command {
  std::string_view name;
  int (*run)(Arguments arguments);
};

std::optional<Command> find_command(std::string_view name);

/// Whether these are a valid scan's arguments, whose first source exists or is on a server, and no command's.
bool is_scan_of_source_named_like_command(Arguments arguments);

}  // namespace pixstat::inline client
