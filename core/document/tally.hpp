#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/limits.hpp"
#include "core/checks/band_files.hpp"
#include "core/checks/masks.hpp"
#include "core/checks/notes.hpp"
#include "core/document/sample_estimate.hpp"
#include "pixstat/document.hpp"

namespace pixstat {

/// What one whole image adds.
struct ImageStats {
  Kind kind;
  KindTotals totals;
  /// Upright, and before any resizing.
  uint32_t width = 0;
  uint32_t height = 0;
  /// As stored, it is neither gray nor a palette image.
  bool has_color = false;
  std::vector<Note> notes;

  static auto fields(auto& self) {
    return std::tie(self.kind, self.totals, self.width, self.height, self.has_color, self.notes);
  }
};

/// The lowest values of all that were offered, as many as a document lists.
template <class T>
class SmallestValues {
 public:
  void offer(const T& value) {
    if (values_.size() == limits::listed_problems) {
      if (!(value < *values_.rbegin())) return;
      values_.erase(std::prev(values_.end()));
    }
    values_.insert(values_.end(), value);
  }
  void merge(const SmallestValues& other) {
    for (const T& value : other.values_) offer(value);
  }
  const std::multiset<T>& values() const { return values_; }
  static auto fields(auto& self) { return std::tie(self.values_); }

 private:
  std::multiset<T> values_;
};

/// What a scan has seen so far. Kinds are kept apart and nothing is decided, so no result rests on which file came
/// first. Unless options ask for each image or group, its size is bounded whatever the number of files. In each `add`,
/// the path within the source begins at `within_at`.
struct Tally {
  State state;
  /// To name the images of a kind that turns out not to fit.
  std::map<Kind, SmallestValues<std::string>> paths;
  uint64_t failed = 0;
  SmallestValues<Problem> problems;
  /// By what they are, such as ".txt file".
  std::map<std::string, uint64_t> skipped;
  Notes notes;
  MaskFinder masks;
  BandFinder bands;
  Sample sample;
  /// Only for a whole scan; see Document.
  std::optional<Fingerprint> listed;

  void add_image(const std::string& path, size_t within_at, const ImageStats& image, const Options& options);
  void add_problem(const Problem& problem);
  void add_skipped(const std::string& what, uint64_t count = 1);
  void merge(const Tally& other);

  static auto fields(auto& self) {
    return std::tie(self.state, self.sample, self.paths, self.failed, self.problems, self.skipped, self.notes,
                    self.masks, self.bands);
  }
};

}  // namespace pixstat
