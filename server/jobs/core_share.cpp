#include "server/jobs/core_share.hpp"

#include <thread>
#include <utility>

#include "server/jobs/crash_record.hpp"

namespace pixstat::inline jobs {
namespace {

/// A thread waits this long before it gets in line: handing a core over takes longer than a small image does.
constexpr std::chrono::milliseconds slice(5);

thread_local bool has_core = false;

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
}

void CoreShare::give() {
  const std::lock_guard lock(mutex_);
  ++free_;
  if (in_line_ > 0) changed_.notify_all();
}

void CoreShare::offer() {
  if (in_line_ == 0) return;
  give();
  take();
}

void SharingObserver::on_work(std::string_view path) {
  if (!std::exchange(has_core, true)) cores_.take();
  CrashRecord::set_current_file(scan_tag_, path);
}

void SharingObserver::on_pause() {
  CrashRecord::set_current_file("", "");
  has_core = false;
  cores_.give();
}

}  // namespace pixstat::inline jobs
