#include "core/scan/throttle.hpp"

#include <algorithm>

#include "core/base/working.hpp"
#include "core/formats/helper/helper.hpp"

namespace pixstat::inline scanning {

uint64_t Throttle::try_to_enter() {
  const uint64_t limit = limit_;
  for (uint64_t others = at_work_; others < limit;) {
    if (at_work_.compare_exchange_weak(others, others + 1)) return limit;
  }
  return 0;
}

uint64_t Throttle::enter() {
  uint64_t limit = try_to_enter();
  if (limit > 0) return limit;
  const Waiting waiting;
  std::unique_lock lock(mutex_);
  ++waiting_;
  has_room_.wait(lock, [&] { return (limit = try_to_enter()) > 0; });
  --waiting_;
  return limit;
}

void Throttle::leave() {
  --at_work_;
  if (waiting_ == 0) return;
  const std::lock_guard lock(mutex_);
  has_room_.notify_one();
}

void Throttle::tighten() {
  dismiss_idle_helpers({});
  const std::lock_guard lock(mutex_);
  // Above the limit, this work began before the last cut, which may have been enough.
  if (at_work_ <= limit_) limit_ = std::max<uint64_t>(at_work_ / 2, 1);
}

}  // namespace pixstat::inline scanning
