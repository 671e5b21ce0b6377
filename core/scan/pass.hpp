#pragma once

#include "core/accumulate/class_counter.hpp"
#include "core/accumulate/count_options.hpp"
#include "core/base/working.hpp"
#include "core/dataset/source.hpp"
#include "core/document/state.hpp"
#include "core/fs/read_ahead.hpp"
#include "core/layout/probe_gate.hpp"
#include "core/scan/mask_source.hpp"
#include "core/scan/scan_cache.hpp"
#include "core/scan/throttle.hpp"

namespace pixstat::inline dataset {
class ExcludedPaths;
}

namespace pixstat::inline scanning {

class LabelStore;

/// What sets one pass over the sources apart from a plain one.
struct PassPlan {
  /// If set, only the images that it takes are decoded.
  std::optional<Sampler> sampler;
  MaskSource* masks = nullptr;
  /// If set, it is offered each image that is decoded.
  LabelStore* labels = nullptr;
  /// Without them, the pass reads those of --exclude-from itself.
  std::shared_ptr<ExcludedPaths> excluded;
  /// May be null.
  std::shared_ptr<GlobWatch> globs;
};

/// Those of an input to which a project file gives options of its own.
struct OwnOptions {
  CountOptions counting;
  ReadOptions reading;
  std::string cache_key;
};

/// One pass over a request's sources. It gives each room its part of the options, and holds what the workers share.
struct Pass {
  Pass(const ScanRequest& scan_request, const PassPlan& plan, Progress& counters);

  const ScanRequest& request;
  Progress& progress;
  /// Set when the scan is cancelled or has failed.
  std::stop_source stop;

  Storage storage;
  ReadAhead read_ahead{storage.roots, request.options.thread_count()};
  std::shared_ptr<const Project> project;
  SeriesNamer namer;
  ProbeGate gate;
  std::optional<Sampler> sampler;
  Selection selection;
  CountOptions count_options;
  /// For the inputs that have options of their own, with a text that tells those options apart.
  std::map<std::string, OwnOptions> input_options;
  TallyOptions tally_options;
  ScanCache cache;
  /// Only for --classes. The name of a lone source is in no key.
  bool source_names_labels;
  MaskSource* masks;
  LabelStore* labels;
  std::shared_ptr<ExcludedPaths> excluded;

  Throttle throttle;
  /// Whether the last file had to be read, rather than being known to the cache.
  std::atomic<bool> reads_files;
  /// Read from containers, and not yet decoded.
  std::atomic<size_t> bytes_in_flight = 0;

  /// Set once a file has failed the scan, which then only looks for other such files, up to this count of bytes read.
  std::atomic<uint64_t> last_byte = UINT64_MAX;
  bool is_blocked() const { return last_byte != UINT64_MAX; }

  /// Null unless the file is of an input that has its own.
  const OwnOptions* own_options(const SeriesKey& key) const;
  LabelOdds label_odds(const SeriesKey& key, std::string_view path) const;
  /// Throws if the scan is stopped, and lets other scans have their turn.
  void poll() const;
  /// For a thread that works on this file.
  Working::Task task(std::string_view path) const { return {request.observer, path, &storage.stop}; }
};

SeriesNamer namer_of(const ScanRequest& request);
inline SeriesPlace place_of(const UnitId& id, const SeriesNamer& namer) {
  return namer.place_of(id.path, id.within_at, id.is_member(), id.facts.get());
}
/// A state for what a pass has found. Throws Error for a pattern of the project file that no file of it matches.
State state_of(DatasetTally tally, const ScanRequest& request);

CountOptions count_options_of(const Options& options);
Selection selection_of(const Options& options);
/// For a document, in which only `sources` may tell where a scan ran.
Options without_folders(Options options);
/// `reader` names what would need that.
Error cannot_read_twice(std::string_view reader);
std::optional<FileList> list_of(const ScanRequest& request, Fingerprint* paths = nullptr);
std::optional<Source> exclusions_file_of(const ScanRequest& request);
/// Null without --mask. Throws Error.
std::unique_ptr<MaskSource> mask_folder_of(const ScanRequest& request, const std::stop_token& stop);
/// Null without --exclude-from. Throws Error.
std::shared_ptr<ExcludedPaths> excluded_paths_of(const ScanRequest& request, const std::stop_token& stop);

/// Runs a pass in an arena of its own. The paths of a list are added to `listed`. Throws Error.
DatasetTally run_pass(const ScanRequest& request, const PassPlan& plan, const std::stop_token& stop, Progress& progress,
                      Fingerprint* listed = nullptr);

}  // namespace pixstat::inline scanning
