#include "tests/support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace pixstat::test {
namespace {

template <class Condition>
void wait_until(Condition holds) {
  for (int tries = 0; !holds(); ++tries) {
    if (tries == 6000) throw std::runtime_error("pixstat did not get there in a minute");
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

}  // namespace

Process::Process(std::vector<std::string> arguments, const std::string& token) {
  arguments.insert(arguments.begin(), {"env", "PIXSTAT_TOKEN=" + token, PIXSTAT_BINARY});
  std::vector<char*> argv;
  argv.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);

  std::array<int, 2> ends{-1, -1};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category());
  const File read_end(ends[0]);
  input_ = ends[1];
  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, read_end.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, scratch_.path("out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, scratch_.path("err").c_str(), O_WRONLY | O_CREAT, 0600);
  const int error = ::posix_spawnp(&id_, "env", &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category());
}

Process::~Process() {
  if (id_ != 0) {
    ::kill(id_, SIGKILL);
    ::waitpid(id_, nullptr, 0);
  }
  ::close(input_);
}

std::string Process::first_line() const {
  std::string out;
  wait_until([&] {
    out = read_file(scratch_.path("out"));
    return out.find('\n') != std::string::npos;
  });
  return out.substr(0, out.find('\n'));
}

void Process::feed(std::string_view bytes) const {
  File(::dup(input_)).write(as_bytes(bytes));
  wait_until([&] {
    int unread = 0;
    return ::ioctl(input_, FIONREAD, &unread) == 0 && unread == 0;
  });
}

Finished Process::finish(int signal) {
  if (signal != 0) ::kill(id_, signal);
  int status = 0;
  wait_until([&] { return ::waitpid(id_, &status, WNOHANG) != 0; });
  id_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_file(scratch_.path("out")),
          read_file(scratch_.path("err"))};
}

}  // namespace pixstat::test
