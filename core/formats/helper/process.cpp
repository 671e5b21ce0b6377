#include "core/formats/helper/process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <vector>

#include "core/base/handle.hpp"
#include "core/base/shortage.hpp"
#include "core/base/working.hpp"

namespace pixstat::inline formats {
namespace {

std::vector<std::filesystem::path> helper_folders() {
  std::error_code ignored;
  const auto own = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  // The wheel has them in bin, beside its Python module. A program's own name here is empty.
  Dl_info unused{};
  link_map* module = nullptr;
  ::dladdr1(reinterpret_cast<void*>(&helper_folders), &unused, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP);
  std::vector<std::filesystem::path> folders{std::filesystem::path(module->l_name).parent_path() / "bin", own,
                                             own / "../lib/pixstat"};
  const Handle<void, ::dlclose> program(::dlopen(nullptr, RTLD_LAZY));
  Dl_serinfo size{};
  ::dlinfo(program.get(), RTLD_DI_SERINFOSIZE, &size);
  std::vector<Dl_serinfo> search_path(size.dls_size / sizeof size + 1, size);
  ::dlinfo(program.get(), RTLD_DI_SERINFO, search_path.data());
  for (const Dl_serpath& entry : std::span<Dl_serpath>(&search_path[0].dls_serpath[0], size.dls_cnt)) {
    folders.emplace_back(entry.dls_name);
  }
  // A relative folder could be inside a dataset.
  std::erase_if(folders, [](const auto& folder) { return folder.is_relative(); });
  return folders;
}

/// The kernel's counter includes the kills in every cgroup too.
uint64_t oom_kills() {
  std::ifstream counters("/proc/vmstat");
  uint64_t count = 0;
  for (std::string name; counters >> name >> count;) {
    if (name == "oom_kill") return count;
  }
  return 0;
}

/// The file cannot shrink, so a helper cannot make a read of it fault.
File memory_file() {
  File file(::memfd_create("pixstat-helper", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  ::fcntl(file.descriptor(), F_ADD_SEALS, F_SEAL_SHRINK);
  return file;
}

/// The child gets `files` as the protocol's descriptors, and /dev/null as its standard streams. It closes any others.
pid_t spawn_helper(std::string path, std::initializer_list<const File*> files) {
  posix_spawn_file_actions_t actions{};
  ::posix_spawn_file_actions_init(&actions);
  const Handle<posix_spawn_file_actions_t, ::posix_spawn_file_actions_destroy> owner(&actions);
  std::vector<File> copies;  // Above the targets, so that no dup2 overwrites the source of another.
  int target = protocol::socket_descriptor;
  for (const File* const file : files) {
    copies.emplace_back(::fcntl(file->descriptor(), F_DUPFD_CLOEXEC, protocol::output_descriptor + 1));
    ::posix_spawn_file_actions_adddup2(&actions, copies.back().descriptor(), target++);
  }
  for (const int stream : {0, 1, 2}) ::posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);

  // Ctrl-C and systemd signal every process. A helper must outlast the scan that they cancel.
  sigset_t blocked{};
  ::sigemptyset(&blocked);
  for (const int signal : {SIGINT, SIGTERM}) ::sigaddset(&blocked, signal);
  posix_spawnattr_t attributes{};
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigmask(&attributes, &blocked);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  pid_t pid = 0;
  const std::array<char*, 2> arguments{path.data(), nullptr};
  const int error = ::posix_spawn(&pid, path.c_str(), &actions, &attributes, arguments.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category());
  return pid;
}

}  // namespace

std::filesystem::path find_helper(const HelperProgram& program) {
  static const std::vector<std::filesystem::path> folders = helper_folders();
  for (const auto& folder : folders) {
    if (::access((folder / program.name).c_str(), X_OK) == 0) return folder / program.name;
  }
  return {};
}

std::string install_advice(const HelperProgram& program) {
  return fmt::format("to install pixstat with {} and every other reader, run this in its source folder: pip install .",
                     program.libraries);
}

HelperProcess::HelperProcess(const HelperProgram& to_start) try
    : program(to_start), input(memory_file()), output(memory_file()), earlier_oom_kills_(oom_kills()) {
  const std::filesystem::path path = find_helper(program);
  if (path.empty()) throw not_installed("was not found in pixstat's folder or in ../lib/pixstat");
  std::array<int, 2> ends{-1, -1};
  ::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data());
  socket_.emplace(ends[0]);
  const File other_end(ends[1]);
  pid_ = spawn_helper(path, {&other_end, &input.file(), &output.file()});
} catch (const std::system_error& error) {
  throw_if_shortage(error.code());
  throw Error(Failure::data, fmt::format("cannot start {}: {}", to_start.name, error.code().message()));
}

void HelperProcess::await_hello(PixelSink& sink) {
  const protocol::Message hello = receive(sink);
  if (hello.type != protocol::Type::hello || hello.numbers[0] != protocol::version) {
    throw not_installed("belongs to another version of pixstat");
  }
  has_started_ = true;
}

bool HelperProcess::is_readable(std::chrono::milliseconds timeout) const {
  pollfd watched{socket_->descriptor(), POLLIN, 0};
  return TEMP_FAILURE_RETRY(::poll(&watched, 1, static_cast<int>(timeout.count()))) > 0;
}

void HelperProcess::await_message(PixelSink& sink) const {
  constexpr std::chrono::milliseconds step(50);
  if (is_readable(step)) return;
  // Until now this thread kept its core for the helper. One that may be stuck must not hold up other scans.
  const Waiting waiting;
  // The waits are counted instead of reading a clock, so that the time in which a job is suspended does not count.
  for (auto waited = 2 * step; !is_readable(step); waited += step) {
    sink.poll();
    Working::poll();
    if (waited >= program.max_silence) {
      throw failure(fmt::format("did not respond for {} s and was stopped", program.max_silence.count()));
    }
  }
}

protocol::Message HelperProcess::receive(PixelSink& sink) {
  for (;;) {
    await_message(sink);
    auto message = protocol::receive(*socket_);
    if (!message) throw_cause_of_exit();
    if (message->type != protocol::Type::no_memory) return std::move(*message);
    throw_if_memory_is_short();
  }
}

void HelperProcess::throw_cause_of_exit() {
  const int status = stop();
  if (WIFSIGNALED(status)) {
    if (WTERMSIG(status) == SIGKILL && oom_kills() > earlier_oom_kills_) throw Shortage::of_memory();
    throw failure(fmt::format("died of signal {} ({})", WTERMSIG(status), ::strsignal(WTERMSIG(status))));
  }
  const std::string what = fmt::format("exited with code {}", WEXITSTATUS(status));
  if (has_started_) throw failure(what);
  throw not_installed(what + " when it started, perhaps because a library is missing or does not fit under ulimit -v");
}

HelperStopped HelperProcess::failure(std::string_view what) const {
  return HelperStopped{fmt::format("the helper process {} {}", program.name, what)};
}

// The message names no path, since a server's client may read it.
Error HelperProcess::not_installed(std::string_view reason) const {
  return {Failure::data, fmt::format("the helper program {} {}; {}", program.name, reason, install_advice(program))};
}

int HelperProcess::stop() {
  int status = 0;
  if (pid_ == 0) return status;
  ::kill(pid_, SIGKILL);  // This does not change the status of a process that is already exiting.
  TEMP_FAILURE_RETRY(::waitpid(pid_, &status, 0));
  pid_ = 0;
  return status;
}

}  // namespace pixstat::inline formats
