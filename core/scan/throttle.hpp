#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "core/base/shortage.hpp"

namespace pixstat::inline scanning {

/// Halves the number of files that a pass decodes at once, whenever memory or descriptors run short.
class Throttle {
 public:
  /// Calls `work` again after a Shortage, which is thrown only if `work` met it while it ran alone.
  template <class Work>
  auto run(Work work) {
    for (;;) {
      const Turn turn(*this);
      try {
        return work();
      } catch (const Shortage&) {
        if (turn.is_alone()) throw;
        tighten();
      }
    }
  }

 private:
  class Turn {
   public:
    explicit Turn(Throttle& throttle) : throttle_(throttle), is_alone_(throttle.enter() == 1) {}
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { throttle_.leave(); }

    bool is_alone() const { return is_alone_; }

   private:
    Throttle& throttle_;
    bool is_alone_;
  };

  /// Both return the limit under which the caller got in. The first returns 0 if there is no room.
  uint64_t try_to_enter();
  uint64_t enter();
  void leave();
  void tighten();

  std::atomic<uint64_t> limit_ = UINT64_MAX;
  std::atomic<uint64_t> at_work_ = 0;
  std::atomic<uint64_t> waiting_ = 0;
  std::mutex mutex_;
  std::condition_variable has_room_;
};

}  // namespace pixstat::inline scanning
