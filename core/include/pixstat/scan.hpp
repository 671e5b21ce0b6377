#pragma once

#include <atomic>
#include <functional>
#include <stop_token>

#include "allowed_roots.hpp"
#include "document.hpp"
#include "source.hpp"

namespace pixstat::inline cache {
class Cache;
}

namespace pixstat::inline dataset {
class Storage;
}

namespace pixstat::inline layout {
struct Project;
}

namespace pixstat::inline manifest {
class Manifest;
}

namespace pixstat::inline scanning {

/// Lets a host that runs several scans watch and pace their threads. Each call comes from the thread in question.
class ScanObserver {
 public:
  virtual ~ScanObserver() = default;

  /// The thread is about to compute, for this file. The call may block. It comes again, without `on_pause`, when the
  /// file changes; `path` is valid until then.
  virtual void on_work(std::string_view path) = 0;
  /// The thread is done, or is about to wait for another.
  virtual void on_pause() = 0;
  /// Comes often while the thread works. The call may block.
  virtual void on_poll() = 0;
};

struct ScanRequest {
  std::vector<Source> sources;
  Options options;
  /// Where `options.list` and `options.mask` are, if not at those very paths.
  std::string list_location;
  std::string mask_location;
  /// The only folders that the scan may read.
  AllowedRoots roots;
  /// An open cache that scans share. Without one, the scan opens `options.cache`.
  Cache* cache = nullptr;
  ScanObserver* observer = nullptr;
  /// Where `options.exclude_from` is, if not at that very path.
  std::string exclude_from_location;
  /// Under `options.manifest`, it is called once all is read, even if the result is then refused.
  std::function<void(const Manifest&)> on_manifest;
  /// Where `options.config` is, if not at that very path.
  std::string config_location;
  /// A project file's options hold only if this command takes them.
  std::string command = "scan";
  /// If set, it hears of the addresses in the list whose paths lack a password or a query.
  OnAddress on_address;
  /// The scan sets the last three members itself.
  std::shared_ptr<const Storage> storage;
  std::shared_ptr<const Project> project;
  /// The list came with the dataset, and may name nothing outside the source.
  bool confines_list = false;

  bool is_upload() const { return !sources.empty() && sources.front().pipe; }
};

/// How far a scan has come. Any thread may read it.
struct Progress {
  std::atomic<uint64_t> images = 0;
  /// Of the files on disk.
  std::atomic<uint64_t> bytes = 0;
  /// Those of `images` that are volumes and clips, and their parts.
  std::atomic<uint64_t> volumes = 0;
  std::atomic<uint64_t> slices = 0;
  std::atomic<uint64_t> clips = 0;
  std::atomic<uint64_t> frames = 0;

  /// All that was decoded. Which of it are labels or channels is known only at the end.
  UnitCounts units() const;
  void add(const UnitCounts& counts);
  void take_back(const UnitCounts& counts);
  void reset();
};

/// Scans on oneTBB's workers and the calling thread. Several scans may run at once. Throws Error.
Document scan(const ScanRequest& request, const std::stop_token& stop = {}, Progress* progress = nullptr);

/// What a dataset holds, judged from a listing and a few decoded files.
struct DatasetSummary {
  std::vector<Series> series;
  /// The folders and files that are named like splits, such as "train" and "val".
  std::vector<std::string> splits;
  /// Files that are not images.
  uint64_t skipped = 0;
  std::vector<Warning> warnings;
  /// Without numbers, but with their names, patterns, channels and counts of images.
  std::vector<Input> inputs;
  /// As `describe_dataset` gives it.
  std::string summary;
  /// Globs for the files of "train", "val" and "test".
  std::map<std::string, std::vector<std::string>> split_patterns;
};

/// Throws Error.
DatasetSummary list_dataset(const ScanRequest& request, const std::stop_token& stop = {});

/// Throws the Error that a scan would for a source that is missing or not allowed, or for invalid options.
void check_sources(const ScanRequest& given);

/// The bytes that a scan will go through, or none if that cannot be known, as for a pipe. It lists every folder, so it
/// belongs on a thread of its own.
std::optional<uint64_t> bytes_to_scan(const ScanRequest& given, const std::stop_token& stop);

}  // namespace pixstat::inline scanning
