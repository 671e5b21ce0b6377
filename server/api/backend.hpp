#pragma once

#include "core/cache/cache.hpp"
#include "server/api/errands.hpp"
#include "server/api/log.hpp"
#include "server/api/metrics.hpp"
#include "server/api/results.hpp"
#include "server/api/roots.hpp"
#include "server/jobs/jobs.hpp"

namespace pixstat {

struct BackendSettings {
  /// Both folders may be empty, for what lasts only as long as the process.
  std::string state;
  std::string cache;
  unsigned cores = 1;
  size_t max_waiting = 256;
};

/// All that the routes work with.
struct Backend {
  /// Throws Error.
  Backend(Roots offered, const BackendSettings& settings);
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  ~Backend() {
    jobs.suspend();
    queue.close();
  }

  Roots roots;
  Log log;
  RequestMetrics requests;
  RecentResults recent_results;
  Cache cache;
  ScanQueue queue;
  Jobs jobs;
  Errands errands{4};
  /// For what may take seconds, and should not hold up a job's start or its cancelling.
  Errands chores{2};
};

}  // namespace pixstat
