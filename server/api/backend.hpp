#pragma once

#include "core/cache/cache.hpp"
#include "server/api/log.hpp"
#include "server/api/metrics.hpp"
#include "server/api/results.hpp"
#include "server/api/roots.hpp"
#include "server/jobs/jobs.hpp"
#include "server/watches/watches.hpp"

namespace boost::asio {
class thread_pool;
}

namespace pixstat::inline api {

struct BackendSettings {
  /// If a folder is empty, its data lasts only as long as the process.
  std::string state;
  std::string cache;
  unsigned cores = 1;
  size_t max_waiting = 256;
};

/// The state that the routes share.
struct Backend {
  /// Throws Error.
  Backend(Roots offered, const BackendSettings& settings);
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  ~Backend();

  /// Goes on with the jobs and watches of the last run. Throws Error.
  void resume();
  /// Stops all scans, and leaves their jobs and watches for the next run.
  void close();

  Roots roots;
  Log log;
  RequestMetrics requests;
  RecentResults recent_results;
  Cache cache;
  ScanQueue queue;
  Store store;
  SavedResults saved;
  Jobs jobs;
  Watches watches;
  /// For work that waits for the disk, which an I/O thread must not do. At most one task per connection is queued.
  std::unique_ptr<boost::asio::thread_pool> fast_pool;
  /// For work that may take seconds, and must not delay starting or cancelling a job.
  std::unique_ptr<boost::asio::thread_pool> slow_pool;
};

}  // namespace pixstat::inline api
