#pragma once

#include <stop_token>
#include <string_view>

namespace pixstat::inline scanning {
class ScanObserver;
}

namespace pixstat::inline base {

/// While it lives, this thread computes for a file of a scan. It tells the scan's observer, if there is one.
class Working {
 public:
  /// `path` and `stop` must outlive it.
  struct Task {
    ScanObserver* observer = nullptr;
    std::string_view path;
    const std::stop_token* stop = nullptr;
  };

  explicit Working(Task task) : outer_(current()) { switch_to(task); }
  Working(const Working&) = delete;
  Working& operator=(const Working&) = delete;
  ~Working() { switch_to(outer_); }

  /// This thread's task, for the threads that help with it.
  static Task current();
  /// For long work. It throws if the task is cancelled, and lets other scans have the core.
  static void poll();

 private:
  static void switch_to(Task task);

  Task outer_;
};

/// While it lives, this thread needs no core. Code that waits for another thread or process must say so.
class Waiting : Working {
 public:
  Waiting() : Working({.stop = current().stop}) {}
};

}  // namespace pixstat::inline base
