// The file is empty, or "running\n", which a crash follows with "crashed\n", the scan's tag, "\n" and a path.
#include "server/jobs/crash_record.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <thread>

#include "core/base/text.hpp"

namespace pixstat::inline jobs {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view running_mark = "running\n";
constexpr std::string_view crashed_mark = "running\ncrashed\n";
constexpr std::array fatal_signals{SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};

std::atomic<int> recording_descriptor = -1;
std::array<struct sigaction, NSIG> earlier_actions{};

thread_local std::string_view own_scan;
thread_local std::string_view current_scan;
thread_local std::string_view current_path;

/// Where a handler runs when the fault is that the thread's own stack is full.
class SignalStack {
 public:
  SignalStack() {
    stack_t present{};
    ::sigaltstack(nullptr, &present);
    if ((present.ss_flags & SS_DISABLE) == 0) return;  // A sanitizer's.
    memory_.resize(size_t{64} << 10);
    const stack_t ours{.ss_sp = memory_.data(), .ss_size = memory_.size()};
    ::sigaltstack(&ours, nullptr);
  }
  SignalStack(const SignalStack&) = delete;
  SignalStack& operator=(const SignalStack&) = delete;
  ~SignalStack() {
    const stack_t none{.ss_flags = SS_DISABLE};
    if (memory_.size() > 0) ::sigaltstack(&none, nullptr);
  }

 private:
  Buffer memory_;
};

void record_crash(int signal) {
  if (const int descriptor = recording_descriptor.exchange(-1); descriptor >= 0) {
    const auto add = [&](std::string_view text) { return ::write(descriptor, text.data(), text.size()) >= 0; };
    if (add(crashed_mark.substr(running_mark.size())) && !current_scan.empty() && add(current_scan) && add("\n"))
      add(current_path);
  }
  ::sigaction(signal, &earlier_actions[static_cast<size_t>(signal)], nullptr);
  ::raise(signal);
}

File open_locked(const std::string& folder) try {
  File file(::open((folder + "/last-run").c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0644));
  // A server that was just killed holds its lock a moment longer.
  for (int tries = 0; ::flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0; ++tries) {
    if (errno != EWOULDBLOCK) throw std::system_error(errno, std::generic_category());
    if (tries == 40) {
      throw Error(Failure::data,
                  fmt::format("another server is using {}; give each its own --state", printable(folder)));
    }
    std::this_thread::sleep_for(50ms);
  }
  return file;
} catch (const std::system_error& error) {
  throw Error(Failure::data, fmt::format("cannot store jobs in {}: {}", printable(folder), error.code().message()));
}

}  // namespace

CrashRecord::CrashRecord(const std::string& folder) : file_(open_locked(folder)) {
  Buffer buffer(8192);
  const std::string_view text = as_text(buffer.bytes().first(file_.read_at(0, buffer.writable())));
  if (!text.empty()) last_death_ = Death{text.starts_with(crashed_mark)};
  if (const size_t end = text.find('\n', crashed_mark.size()); end != std::string_view::npos) {
    last_death_->scan = text.substr(crashed_mark.size(), end - crashed_mark.size());
    last_death_->path = text.substr(end + 1);
  }
  struct sigaction action {};
  action.sa_handler = record_crash;
  action.sa_flags = SA_ONSTACK;
  for (const int signal : fatal_signals) ::sigaction(signal, &action, &earlier_actions.at(static_cast<size_t>(signal)));
}

CrashRecord::~CrashRecord() {
  recording_descriptor = -1;
  for (const int signal : fatal_signals) ::sigaction(signal, &earlier_actions[static_cast<size_t>(signal)], nullptr);
}

void CrashRecord::set_current_file(std::string_view scan, std::string_view path) {
  thread_local const SignalStack stack;
  current_scan = scan.empty() ? own_scan : scan;
  current_path = path;
}

CrashRecord::ScanThread::ScanThread(std::string_view scan) {
  own_scan = scan;
  set_current_file("", "");
}

CrashRecord::ScanThread::~ScanThread() {
  own_scan = current_scan = "";
}

void CrashRecord::begin() const {
  end();
  file_.write(as_bytes(running_mark));
  recording_descriptor = file_.descriptor();
}

void CrashRecord::end() const {
  recording_descriptor = -1;
  [[maybe_unused]] const int truncated = ::ftruncate(file_.descriptor(), 0);
}

}  // namespace pixstat::inline jobs
