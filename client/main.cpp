#include <fmt/format.h>

#include <csignal>

#include "client/commands.hpp"
#include "client/terminal.hpp"
#include "core/base/memory.hpp"

namespace pixstat::inline client {
namespace {

Command command_in(Arguments arguments) {
  // Release 0.1 has neither of these commands, so a script may scan a source of that name.
  const bool is_new = !arguments.empty() && (arguments.front() == "ls" || arguments.front() == "clean");
  if (is_new && is_scan_of_source_named_like_command(arguments)) return {"", scan_command};
  return find_command(arguments.empty() ? "" : arguments.front()).value_or(Command{"", scan_command});
}

}  // namespace
}  // namespace pixstat::inline client

int main(int argc, char** argv) {
  using namespace pixstat;
  exit_on_interrupt();
  keep_memory_for_unwinding();
  std::signal(SIGXFSZ, SIG_IGN);  // Exceeding the file size limit is then a normal write error.
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const Command command = command_in(arguments);
  try {
    return command.run(Arguments(arguments).subspan(command.name.empty() ? 0 : 1));
  } catch (const std::bad_alloc&) {
    print_remark(fmt::format("error: {}\n", out_of_memory().what()));
    return exit_failure;
  } catch (const std::exception& exception) {
    const auto* const error = dynamic_cast<const Error*>(&exception);
    const bool is_usage = error != nullptr && error->failure() == Failure::usage;
    print_remark(fmt::format("error: {}\n", exception.what()));
    if (is_usage) print_remark(fmt::format("See pixstat {}{}--help.\n", command.name, command.name.empty() ? "" : " "));
    return is_usage ? exit_usage : exit_failure;
  }
}
