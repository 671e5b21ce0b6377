#pragma once

#include <map>

#include "server/jobs/scan_queue.hpp"
#include "server/saved/saved_results.hpp"
#include "server/watches/watch_store.hpp"

namespace pixstat::inline watches {

/// Checks each watched dataset at its interval: it scans, saves a version if there is a change, and applies the gates.
/// Thread-safe.
class Watches {
 public:
  static constexpr size_t max_watches = 1000;
  /// The others wait, so that watches leave slots of the queue to people.
  static constexpr unsigned max_checking = 4;

  /// Builds the scan for a watch's request, with the current roots. Throws Error.
  using Resolve = std::function<ScanRequest(const std::string& request)>;
  using Warn = std::function<void(const std::string& message)>;

  Watches(Store& store, SavedResults& saved, ScanQueue& queue, Resolve resolve, Warn warn);
  ~Watches();

  // These block, and throw Error.
  /// Goes on with the watches of the last run.
  void resume();
  /// Stops all checks, and waits for them. Call it before the queue is closed.
  void close();
  /// Starts or changes a watch, and checks it soon. Returns whether it is new. No change clears an alert by itself.
  bool put(const std::string& name, PlanChange change);
  void remove(const std::string& name);

  // These never block, and throw Error.
  /// Calls `on_end` after a check that starts from now on, or when the watch or the server has gone. With `accepts`,
  /// the batch of files that its verdict shows becomes known.
  void check_now(const std::string& name, bool accepts, std::function<void()> on_end);
  Watch find(const std::string& name) const;
  /// By name.
  std::vector<Watch> all() const;

 private:
  using Clock = std::chrono::steady_clock;
  using Callbacks = std::vector<std::function<void()>>;

  struct Entry {
    Watch watch;
    Clock::time_point due;
    bool is_checking = false;
    bool accepts = false;
    Callbacks waiting;
    /// Of the running check, which is stopped when the watch changes.
    std::stop_source stop;
  };

  /// What a check starts from.
  struct Turn {
    Watch watch;
    bool accepts = false;
    std::stop_token stop;
  };

  Entry* next_due();
  void work();
  void take_turn(const Turn& turn);
  Ending scan(const Turn& turn);
  void check(const Turn& turn, Watch& watch, WatchData& changes);
  void record(const Turn& turn, const Watch& watch, const WatchData& changes = {});

  Store& store_;
  WatchStore watch_store_;
  SavedResults& saved_;
  ScanQueue& queue_;
  Resolve resolve_;
  Warn warn_;

  /// Locked during each change, on disk and then in memory.
  std::mutex write_mutex_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, Entry> entries_;
  bool closed_ = false;
  std::vector<std::jthread> threads_;
};

}  // namespace pixstat::inline watches
