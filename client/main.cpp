#include <array>
#include <csignal>
#include <iostream>

#include "client/commands.hpp"
#include "client/terminal.hpp"

namespace pixstat {
namespace {

struct Command {
  std::string_view name;
  int (*run)(Arguments arguments);
};

constexpr std::array commands{Command{"scan", scan_command},       Command{"serve", serve_command},
                              Command{"export", export_command},   Command{"attach", attach_command},
                              Command{"inspect", inspect_command}, Command{"verify", verify_command},
                              Command{"bake", bake_command},       Command{"merge", merge_command},
                              Command{"compare", compare_command}, Command{"report", report_command}};

int run(Arguments arguments) {
  for (const Command& command : commands) {
    if (!arguments.empty() && arguments.front() == command.name) return command.run(arguments.subspan(1));
  }
  return scan_command(arguments);
}

}  // namespace
}  // namespace pixstat

int main(int argc, char** argv) {
  using namespace pixstat;
  std::cerr.setstate(std::ios::failbit);  // Only OpenCV writes here, about files that we name ourselves.
  exit_on_interrupt();
  std::signal(SIGXFSZ, SIG_IGN);  // A file past its limit is then an error like a full disk.
  try {
    return run(std::vector<std::string>(argv + 1, argv + argc));
  } catch (const std::exception& exception) {
    const auto* const error = dynamic_cast<const Error*>(&exception);
    const bool is_usage = error != nullptr && error->failure() == Failure::usage;
    print_remark(std::string("error: ") + exception.what() + (is_usage ? "\nSee pixstat --help.\n" : "\n"));
    return is_usage ? exit_usage : exit_failure;
  }
}
