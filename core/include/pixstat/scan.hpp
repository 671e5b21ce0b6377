#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <stop_token>
#include <vector>

#include "core/dataset/source.hpp"
#include "pixstat/document.hpp"

namespace pixstat {

class Cache;
class CoreShare;

struct ScanRequest {
  std::vector<Source> sources;
  Options options;
  /// Where `options.list` and `options.mask` are, if not at those very paths.
  std::string list_location;
  std::string mask_location;
  AllowedRoots fence;
  /// These two are optional, and scans may share them.
  Cache* cache = nullptr;
  CoreShare* cores = nullptr;
  /// What CurrentFile calls this scan.
  std::string tag;

  bool is_upload() const { return !sources.empty() && sources.front().pipe; }
};

/// How far a scan has come. Any thread may read it.
struct Progress {
  std::atomic<uint64_t> images = 0;
  /// Of the files on disk.
  std::atomic<uint64_t> bytes = 0;
};

/// Scans on oneTBB's workers and the calling thread. Several scans may run at once. Throws Error.
Document scan(const ScanRequest& request, const std::stop_token& stop = {}, Progress* progress = nullptr);

/// Throws the Error that a scan would for a source that is missing or out of bounds, or options that clash.
void check_sources(const ScanRequest& request);

/// The bytes that a scan will go through, or none if that cannot be known, as for a pipe. It lists every folder, so it
/// belongs on a thread of its own.
std::optional<uint64_t> bytes_to_scan(const ScanRequest& request, const std::stop_token& stop);

}  // namespace pixstat
