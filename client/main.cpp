#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "client/commands.hpp"
#include "client/terminal.hpp"

namespace pixstat {
namespace {

/// Were a folder of such a name scanned now, the script that relied on it would break when the command comes.
constexpr std::array reserved_names{"merge", "export", "attach", "inspect", "verify", "bake", "compare", "report"};

int run(Arguments arguments) {
  const std::string_view first = arguments.empty() ? std::string_view() : arguments.front();
  if (first == "serve") return serve_command(arguments.subspan(1));
  if (std::count(reserved_names.begin(), reserved_names.end(), first) > 0) {
    throw Error(Failure::usage,
                fmt::format("this version has no command {0}; to scan a folder of that name, write ./{0}", first));
  }
  return scan_command(arguments.subspan(first == "scan" ? 1 : 0));
}

}  // namespace
}  // namespace pixstat

int main(int argc, char** argv) {
  using namespace pixstat;
  std::cerr.setstate(std::ios::failbit);  // Only OpenCV writes here, about files that we name ourselves.
  try {
    return run(std::vector<std::string>(argv + 1, argv + argc));
  } catch (const std::exception& exception) {
    const auto* const error = dynamic_cast<const Error*>(&exception);
    const bool is_usage = error != nullptr && error->failure() == Failure::usage;
    print_remark(std::string("error: ") + exception.what() + (is_usage ? "\nSee pixstat --help.\n" : "\n"));
    return is_usage ? exit_usage : exit_failure;
  }
}
