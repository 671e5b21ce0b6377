#pragma once

#include <atomic>
#include <stop_token>

#include "core/base/core_share.hpp"
#include "core/cache/scan_cache.hpp"
#include "core/scan/masks.hpp"
#include "pixstat/scan.hpp"

namespace pixstat {

/// `stop` breaks off its requests to S3. Throws Error.
Reading reading_for(const ScanRequest& request, const std::stop_token& stop = {});
/// Throws Error.
std::unique_ptr<Masks> masks_for(const ScanRequest& request, const Reading& reading);

/// What all the workers of one scan share.
struct ScanContext {
  const ScanRequest& request;
  Progress& progress;
  /// Set when the scan is cancelled or has failed.
  std::stop_source stop{};
  Reading reading = reading_for(request, stop.get_token());
  ScanCache cache{request.cache, request.options, reading};
  /// Null without --mask.
  std::unique_ptr<Masks> masks = masks_for(request, reading);
  /// Their order does not matter and they are large, so they do not wait in the pipeline with their images' sums.
  std::map<Kind, OptionalStats> histograms{};
  std::mutex histograms_mutex{};
  /// Whether the last file had to be read, rather than being known to the cache.
  std::atomic<bool> reads_files = request.cache == nullptr;
  /// Read from containers, and not yet decoded.
  std::atomic<size_t> bytes_in_flight = 0;

  /// Throws if the scan is stopped, and lets other scans have their turn.
  void poll() const {
    if (stop.stop_requested()) throw cancelled();
    CoreShare::offer();
  }
};

}  // namespace pixstat
