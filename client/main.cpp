#include <csignal>

#include "client/front_end.hpp"
#include "client/terminal.hpp"
#include "core/base/memory.hpp"

int main(int argc, char** argv) {
  using namespace pixstat;
  exit_on_interrupt();
  keep_memory_for_unwinding();
  std::signal(SIGXFSZ, SIG_IGN);  // Exceeding the file size limit is then a normal write error.
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 2 && words.front() == "--request") return run_request(words.back());
  if (words.size() == 1 && words.front() == "--describe") return describe_commands();
  return run_command_line(words);
}
