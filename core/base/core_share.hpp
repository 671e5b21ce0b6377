#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace pixstat {

/// Lets the threads of several scans take turns on a number of cores. oneTBB cannot: each scan brings a thread of its
/// own, and a worker stays with its scan for as long as that has work.
class CoreShare {
 public:
  explicit CoreShare(unsigned cores) : free_(cores) {}

  /// This thread has a core for as long as it lives. It does nothing without a share, or within another turn.
  class Turn {
   public:
    explicit Turn(CoreShare* share);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    CoreShare* share_;
  };

  /// Gives this thread's core, if it has one, away for as long as it lives. Whoever waits for another thread must.
  class Pause {
   public:
    Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

   private:
    CoreShare* share_;
  };

  /// In a long turn, lets those in line go first.
  static void offer();

 private:
  void take();
  void give();

  std::mutex mutex_;
  std::condition_variable changed_;
  unsigned free_;
  uint64_t served_ = 0;
  std::atomic<unsigned> in_line_ = 0;
};

}  // namespace pixstat
