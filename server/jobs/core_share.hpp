#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <string>

#include "pixstat/scan.hpp"

namespace pixstat::inline jobs {

/// Lets the threads of several scans take turns on a number of cores. oneTBB's arenas cannot: each scan brings a thread
/// of its own, and a worker that has entered an archive stays there until the archive ends.
class CoreShare {
 public:
  explicit CoreShare(unsigned cores) : free_(cores) {}

  /// Waits for a core.
  void take();
  void give();
  /// Lets the threads that are waiting go first.
  void offer();

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  unsigned free_;
  uint64_t served_ = 0;
  std::atomic<unsigned> in_line_ = 0;
};

/// Makes one scan's threads take turns, and tells the crash record which file each is working on.
class SharingObserver final : public ScanObserver {
 public:
  SharingObserver(CoreShare& cores, std::string scan_tag) : cores_(cores), scan_tag_(std::move(scan_tag)) {}

  void on_work(std::string_view path) override;
  void on_pause() override;
  void on_poll() override { cores_.offer(); }

 private:
  CoreShare& cores_;
  std::string scan_tag_;
};

}  // namespace pixstat::inline jobs
