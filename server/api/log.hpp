#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace pixstat {

/// "2026-01-31T09:30:00.250Z".
std::string timestamp(int64_t ms_since_1970);

/// Lines on standard error, written by a thread of its own, so that a reader that is slow or absent holds nobody up.
/// Where too many wait, new ones are dropped and counted.
class Log {
 public:
  Log();

  /// Puts the time before it.
  void write(std::string_view line);

 private:
  void work(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any written_;
  std::string waiting_;
  uint64_t dropped_ = 0;
  std::jthread thread_;
};

}  // namespace pixstat
