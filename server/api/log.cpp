#include "server/api/log.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <climits>
#include <utility>

#include "core/base/sleep.hpp"
#include "core/base/text.hpp"

namespace pixstat {
namespace {

constexpr size_t max_waiting_bytes = size_t{4} << 20;
constexpr std::chrono::milliseconds gathering_time(10);

void write_out(std::string_view text, const std::stop_token& stop) {
  while (!text.empty()) {
    pollfd output{STDERR_FILENO, POLLOUT};
    if (::poll(&output, 1, 100) <= 0) {
      if (stop.stop_requested()) return;
      continue;
    }
    // No more than a pipe is then sure to take at once.
    const ssize_t written = ::write(STDERR_FILENO, text.data(), std::min<size_t>(text.size(), PIPE_BUF));
    if (written < 0) return;
    text.remove_prefix(static_cast<size_t>(written));
  }
}

}  // namespace

std::string timestamp(int64_t ms_since_1970) {
  using namespace std::chrono;
  const sys_time<milliseconds> time{milliseconds(ms_since_1970)};
  const year_month_day date(floor<days>(time));
  const hh_mm_ss clock(time - floor<days>(time));
  return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(), clock.subseconds().count());
}

Log::Log() : thread_([this](const std::stop_token& stop) { work(stop); }) {}

void Log::write(std::string_view line) {
  const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
  const std::string time = timestamp(now.time_since_epoch().count());
  const std::lock_guard lock(mutex_);
  if (waiting_.size() > max_waiting_bytes) {
    ++dropped_;
    return;
  }
  if (waiting_.empty()) written_.notify_one();
  waiting_.append(time).append(" ").append(line).append("\n");
}

void Log::work(const std::stop_token& stop) {
  for (bool is_last = false; !is_last;) {
    is_last = !sleep_unless_stopped(gathering_time, stop);
    std::unique_lock lock(mutex_);
    written_.wait(lock, stop, [this] { return !waiting_.empty(); });
    std::string text = std::exchange(waiting_, {});
    if (dropped_ > 0) text += fmt::format("warning: dropped {}\n", count_of(std::exchange(dropped_, 0), "log line"));
    lock.unlock();
    write_out(text, stop);
  }
}

}  // namespace pixstat
