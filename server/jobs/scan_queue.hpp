#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <thread>

#include "pixstat/scan.hpp"
#include "server/jobs/core_share.hpp"

namespace pixstat::inline jobs {

/// How a scan ended.
struct Ending {
  /// For a request whose command is "ls", the listing.
  std::string document;
  std::optional<Error> error;
  /// If it was asked for. A scan whose result is refused has one too.
  std::shared_ptr<const Manifest> manifest;
  /// What the document is of, such as "2 clips with 370 frames".
  std::string counted;
};

/// Thread-safe.
struct ScanState {
  std::atomic<bool> running = false;
  Progress progress;
  /// 0 while it is not known.
  std::atomic<uint64_t> total_bytes = 0;
  std::atomic<std::chrono::steady_clock::time_point> started;
};

/// Runs a few scans at once, which share the cores. Identical requests share one scan.
class ScanQueue {
 public:
  static constexpr unsigned max_running = 8;
  /// An upload is as slow as its client, so uploads may not use every slot.
  static constexpr unsigned max_uploading = 4;
  /// So many running uploads may wait for their clients without a slot. Each keeps its sleeping threads.
  static constexpr unsigned max_stalled = 64;

  /// A listener's functions are called on the queue's threads, and must not throw.
  struct Listener {
    /// When set, the listener is removed silently. A scan without listeners is cancelled.
    std::stop_token gone;
    std::function<void(const Ending&)> on_end;
    std::function<void()> on_start;
  };

  enum class History {
    none,
    /// An earlier run of the server has accepted it.
    accepted,
    /// The job was also running when that one crashed. Suspects run one at a time, so that the next crash tells them
    /// apart.
    suspect
  };

  struct Census {
    size_t running = 0;
    size_t waiting = 0;
    uint64_t started = 0;
    uint64_t images = 0;
  };

  /// `warn` is told the causes that an Ending may not reveal.
  ScanQueue(unsigned cores, size_t max_waiting, Cache& cache, std::function<void(const std::string&)> warn);
  ~ScanQueue();

  /// Throws Error if the queue is closed, or is full and the request has no history.
  std::shared_ptr<const ScanState> add(ScanRequest request, Listener listener, History history = History::none);
  /// Ends every scan as cancelled, and waits for them.
  void close();
  Census census() const;
  /// For other work that shares the cores with the scans.
  CoreShare& cores() { return share_; }

  /// Equal for identical requests.
  static std::string tag_of(const ScanRequest& request);

 private:
  struct Scan;
  using Scans = std::list<std::shared_ptr<Scan>>;

  struct Slots {
    size_t running = 0;
    size_t uploading = 0;
    /// Uploads that wait for their clients, and so hold no slot and no place in the queue.
    size_t idle = 0;
  };
  struct SpareWorkers;

  void work();
  std::shared_ptr<Scan> next_to_run() const;
  Slots slots() const;
  Ending run(Scan& scan, const std::stop_token& stop) const;
  void tend(const std::stop_token& stop);
  void make_way();
  void offer_slot();

  unsigned cores_;
  size_t max_waiting_;
  Cache& cache_;
  std::function<void(const std::string&)> warn_;
  CoreShare share_;
  std::unique_ptr<SpareWorkers> spare_workers_;

  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  /// In the order of their arrival.
  Scans scans_;
  uint64_t started_ = 0;
  uint64_t images_ = 0;
  bool closed_ = false;
  std::vector<std::jthread> threads_;
  std::jthread tender_;
};

}  // namespace pixstat::inline jobs
