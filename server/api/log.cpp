#include "server/api/log.hpp"

#include <fmt/chrono.h>
#include <poll.h>
#include <unistd.h>

#include <climits>
#include <utility>

#include "core/base/sleep.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline api {
namespace {

constexpr size_t max_pending_bytes = size_t{4} << 20;
constexpr std::chrono::milliseconds batch_interval(10);

void write_out(std::string_view text, const std::stop_token& stop) {
  while (!text.empty()) {
    pollfd output{STDERR_FILENO, POLLOUT};
    if (::poll(&output, 1, 100) <= 0) {
      if (stop.stop_requested()) return;
      continue;
    }
    // A writable pipe accepts PIPE_BUF bytes without blocking.
    const ssize_t written = ::write(STDERR_FILENO, text.data(), std::min<size_t>(text.size(), PIPE_BUF));
    if (written < 0) return;
    text.remove_prefix(static_cast<size_t>(written));
  }
}

}  // namespace

std::string timestamp(int64_t ms_since_1970) {
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(ms_since_1970 / 1000), ms_since_1970 % 1000);
}

Log::Log() : thread_([this](const std::stop_token& stop) { work(stop); }) {}

void Log::write(std::string_view line) {
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  const std::string time = timestamp(now.time_since_epoch().count());
  const std::lock_guard lock(mutex_);
  if (waiting_.size() > max_pending_bytes) {
    ++dropped_;
    return;
  }
  if (waiting_.empty()) written_.notify_one();
  waiting_.append(time).append(" ").append(line).append("\n");
}

void Log::work(const std::stop_token& stop) {
  for (bool is_last = false; !is_last;) {
    is_last = !sleep_unless_stopped(batch_interval, stop);
    std::unique_lock lock(mutex_);
    written_.wait(lock, stop, [this] { return !waiting_.empty(); });
    std::string text = std::exchange(waiting_, {});
    if (dropped_ > 0) text += fmt::format("warning: dropped {}\n", count_of(std::exchange(dropped_, 0), "log line"));
    lock.unlock();
    write_out(text, stop);
  }
}

}  // namespace pixstat::inline api
