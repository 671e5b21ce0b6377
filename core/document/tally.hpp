#pragma once

#include "core/accumulate/totals.hpp"
#include "core/base/inventory.hpp"
#include "core/base/limits.hpp"
#include "core/base/spool.hpp"
#include "core/checks/notes.hpp"
#include "core/checks/questions.hpp"
#include "core/document/sample_estimate.hpp"
#include "core/layout/by_series.hpp"
#include "core/layout/description.hpp"
#include "core/layout/evidence.hpp"

namespace pixstat::inline document {

/// The options that say what is kept of each image.
struct TallyOptions {
  unsigned group_by = 0;
  bool audit = false;
  /// How many hashes of unsampled images to keep. 0 without --sample.
  uint64_t sample = 0;
  /// Without `group_by`, each camera of a LeRobot dataset is a group.
  bool groups_cameras = false;
  /// Set for a manifest.
  std::shared_ptr<Spool> spool;
};

/// Where a file is.
struct FilePath {
  /// As the document names it.
  const std::string& path;
  /// Where the path within the source begins; this may be past its end.
  size_t within_at = 0;
  const SeriesPlace& place;

  std::string_view within() const { return std::string_view(path).substr(std::min(within_at, path.size())); }
  /// The part that its template is of.
  std::string_view named() const { return std::string_view(path).substr(std::min(place.named_at, path.size())); }
};

/// Empty if it is in none.
std::string_view group_of(const FilePath& file, const TallyOptions& options);
/// The kind of a sample whose `count` channels are files of this kind.
Kind as_bands(Kind kind, size_t count);

template <class T>
using Listed = SmallestValues<T, limits::listed_problems>;

using FirstPaths = SmallestValues<std::string, limits::listed_mismatches>;
/// Two are enough to show that they disagree.
using ChannelNames = SmallestValues<std::vector<std::string>, 2, std::set>;

/// What a scan has seen of one series. Kinds are kept apart and nothing is decided, so no result depends on which file
/// came first. Unless options ask for each image or group, its size is bounded whatever the number of files.
struct Tally {
  Totals totals;
  /// To name the images of a kind that turns out not to fit.
  std::map<Kind, FirstPaths> paths;
  /// The names that files give their channels.
  std::map<Kind, ChannelNames> channel_names;
  uint64_t failed = 0;
  Listed<Problem> problems;
  /// The scan cannot go on without the answers, if this series counts.
  Questions questions;
  Notes notes;
  SeriesEvidence evidence;
  Draw sample;
  ClassCounts classes;

  void merge(const Tally& other);
  // The parts of a merge, but for the records of images.
  void merge_groups(const Tally& other);
  void merge_sums(const Tally& other);
  std::vector<std::string> paths_of(Kind kind) const;
  /// Turns its single-channel images into channel `index` of images with these channels. The `measured` kinds become
  /// physical ones, which join those of another type.
  void make_channel(size_t index, const std::vector<std::string>& names, const std::vector<Kind>& measured);

  static auto fields(auto& self) {
    return std::tie(self.totals, self.paths, self.channel_names, self.failed, self.problems, self.questions, self.notes,
                    self.evidence, self.sample, self.classes);
  }
};

/// What a scan has seen so far. Any split of the files, merged in any order, gives the same.
struct DatasetTally {
  BySeries<Tally> series;
  /// By what they are, such as ".txt file".
  std::map<std::string, uint64_t> skipped;
  SmallestValues<SkippedFile, limits::listed_skipped_files> skipped_files;
  /// Of several datasets, each may have one.
  SmallestValues<Description, 2, std::set> descriptions;
  /// Documents do not keep it.
  Inventory inventory;
  /// These end the scan, whatever roles the series turn out to have.
  Questions questions;
  /// They are kept apart from the descriptions, since datasets with other classes may have the same channels.
  Legends legends;
  /// For a manifest. Documents do not keep it, and the cache keeps it apart.
  SpooledLog units;

  /// Throws Error past the limit of series.
  Tally& of(const SeriesKey& key);
  void add_facts(const FilePath& file);
  void add_image(const FilePath& file, const UnitStats& image, const TallyOptions& options);
  void add_unsampled(const FilePath& file, uint64_t hash, const TallyOptions& options);
  void add_problem(const FilePath& file, ProblemKind kind, const std::string& message);
  void add_ambiguity(const SeriesKey& key, const AmbiguousInput& input);
  void add_note(const FilePath& file, Note note, const std::vector<Advice>& advice = {});
  void add_description(const Description& description);
  void add_skipped(const SkippedFile& file);
  void count_skipped(const std::string& what, uint64_t count);
  void merge(const DatasetTally& other);
  /// Asks its own questions. `is_complete` is false if the scan stopped before it had seen all files.
  Error question(const Options& options, bool is_complete) const;

  static auto fields(auto& self) {
    return std::tie(self.series, self.skipped, self.skipped_files, self.descriptions, self.inventory, self.questions,
                    self.legends);
  }
};

}  // namespace pixstat::inline document
