#pragma once

#include <atomic>
#include <stop_token>

#include "core/scan/scan.hpp"

namespace pixstat {

Reading reading_for(const ScanRequest& request);

/// What all the workers of one scan share.
struct ScanContext {
  const ScanRequest& request;
  Reading reading;
  Progress& progress;
  /// Set when the scan is cancelled or has failed.
  std::stop_source stop{};
  /// Read from containers, and not yet decoded.
  std::atomic<size_t> bytes_in_flight = 0;

  void throw_if_stopped() const {
    if (stop.stop_requested()) throw Error(Failure::cancelled, "the scan was cancelled");
  }
};

}  // namespace pixstat
