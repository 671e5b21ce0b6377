#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

namespace pixstat {

/// Runs a bounded number of jobs at once, each on a thread of its own, from which it leads oneTBB's workers.
class JobQueue {
 public:
  /// Is asked to stop when the queue ends. It must not throw.
  using Job = std::function<void(const std::stop_token& stop)>;

  JobQueue(unsigned running, size_t waiting);
  /// Stops the running jobs and waits for them; the waiting ones are dropped.
  ~JobQueue();

  /// False if too many are waiting.
  bool try_add(Job job);

 private:
  void work(const std::stop_token& stop);

  size_t most_waiting_;
  std::mutex mutex_;
  std::condition_variable_any added_;
  std::deque<Job> waiting_;
  std::vector<std::jthread> threads_;
};

}  // namespace pixstat
