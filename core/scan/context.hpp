#pragma once

#include <atomic>
#include <stop_token>

#include "core/base/core_share.hpp"
#include "core/scan/scan.hpp"
#include "core/scan/scan_cache.hpp"

namespace pixstat {

Reading reading_for(const ScanRequest& request);

/// What all the workers of one scan share.
struct ScanContext {
  const ScanRequest& request;
  Reading reading;
  Progress& progress;
  ScanCache cache{request.cache, request.options};
  /// Set when the scan is cancelled or has failed.
  std::stop_source stop{};
  /// Read from containers, and not yet decoded.
  std::atomic<size_t> bytes_in_flight = 0;

  /// Throws if the scan is stopped, and lets other scans have their turn.
  void poll() const {
    if (stop.stop_requested()) throw cancelled();
    CoreShare::offer();
  }
};

}  // namespace pixstat
