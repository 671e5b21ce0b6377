#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace pixstat {

/// A few threads for the short work that an I/O thread must not do, since it waits for the disk.
class Errands {
 public:
  /// When it ends, the running errands are waited for and the others dropped.
  explicit Errands(unsigned threads);

  /// `errand` must not throw. No more can wait than there are connections.
  void add(std::function<void()> errand);

 private:
  void work(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any added_;
  std::deque<std::function<void()>> waiting_;
  std::vector<std::jthread> threads_;
};

}  // namespace pixstat
