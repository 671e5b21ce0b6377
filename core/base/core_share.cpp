#include "core/base/core_share.hpp"

#include <thread>
#include <utility>

namespace pixstat {
namespace {

/// A thread waits this long before it gets in line: handing a core over takes longer than a small image does.
constexpr std::chrono::milliseconds slice(5);

thread_local CoreShare* held = nullptr;

}  // namespace

void CoreShare::take() {
  std::unique_lock lock(mutex_);
  if (free_ == 0 || in_line_ > 0) {
    lock.unlock();
    std::this_thread::sleep_for(slice);
    lock.lock();
    const uint64_t place = served_ + in_line_++;
    changed_.wait(lock, [&] { return free_ > 0 && served_ == place; });
    ++served_;
    if (--in_line_ > 0) changed_.notify_all();
  }
  --free_;
  held = this;
}

void CoreShare::give() {
  const std::lock_guard lock(mutex_);
  held = nullptr;
  ++free_;
  if (in_line_ > 0) changed_.notify_all();
}

void CoreShare::offer() {
  if (held != nullptr && held->in_line_ > 0) const Pause pause;
}

CoreShare::Turn::Turn(CoreShare* share) : share_(held == nullptr ? share : nullptr) {
  if (share_ != nullptr) share_->take();
}

CoreShare::Turn::~Turn() {
  if (share_ != nullptr) share_->give();
}

CoreShare::Pause::Pause() : share_(held) {
  if (share_ != nullptr) share_->give();
}

CoreShare::Pause::~Pause() {
  if (share_ != nullptr) share_->take();
}

}  // namespace pixstat
