#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace pixstat::inline api {

/// "2026-01-31T09:30:00.250Z".
std::string timestamp(int64_t ms_since_1970);

/// Writes lines to standard error on its own thread, so that a slow or missing reader blocks nobody. If too many lines
/// are pending, new ones are dropped and counted.
class Log {
 public:
  Log();

  /// Adds a timestamp before the line.
  void write(std::string_view line);

 private:
  void work(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any written_;
  std::string waiting_;
  uint64_t dropped_ = 0;
  std::jthread thread_;
};

}  // namespace pixstat::inline api
