#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "core/accumulate/class_counts.hpp"
#include "core/accumulate/image_hashes.hpp"
#include "core/base/fingerprint.hpp"
#include "core/base/note.hpp"
#include "core/image/appearance.hpp"
#include "core/stats/clipping.hpp"
#include "core/stats/comoments.hpp"
#include "core/stats/histogram.hpp"
#include "core/stats/moments.hpp"
#include "core/stats/suspicions.hpp"

namespace pixstat::inline accumulate {

/// What a kind's totals have and a group's do not. Those that an option adds are empty while it is off.
struct OptionalStats {
  std::vector<Histogram> histograms;
  Comoments comoments;
  std::vector<Clipped> clipped;
  Suspicions suspicions;

  void merge(const OptionalStats& other);
  static auto fields(auto& self) { return std::tie(self.histograms, self.comoments, self.clipped, self.suspicions); }
  bool operator==(const OptionalStats&) const = default;
};

/// All the images of one kind, at full precision.
struct KindTotals {
  uint64_t images = 0;
  Fingerprint fingerprint;
  std::vector<ChannelStats> channels;
  OptionalStats extras;
  /// Those that were counted, of the images that are clips.
  uint64_t frames = 0;
  /// The samples of the images that are stored in chunks, and those of them that a fill value stood in for.
  uint64_t chunked_samples = 0;
  uint64_t filled_samples = 0;
  /// The images that are clips, and those that have several slices.
  uint64_t clips = 0;
  uint64_t volumes = 0;
  uint64_t slices = 0;

  void merge(const KindTotals& other);
  void merge_without_extras(const KindTotals& other);
  static auto fields(auto& self) {
    return std::tie(self.images, self.fingerprint, self.channels, self.extras, self.frames, self.chunked_samples,
                    self.filled_samples, self.clips, self.volumes, self.slices);
  }
  bool operator==(const KindTotals&) const = default;
};

using TotalsByKind = std::map<Kind, KindTotals>;

/// What one whole unit adds.
struct UnitStats {
  Kind kind;
  KindTotals totals;
  /// Upright, and before any resizing.
  uint32_t width = 0;
  uint32_t height = 0;
  /// Only if it was asked for.
  std::optional<Appearance> appearance;
  std::vector<Note> notes;
  /// Empty unless the file names them.
  std::vector<std::string> channel_names;
  ImageHashes hashes;
  std::string header_class;
  /// Only for --classes.
  std::optional<ClassCounts> classes;

  static auto fields(auto& self) {
    return std::tie(self.kind, self.totals, self.width, self.height, self.appearance, self.notes, self.channel_names,
                    self.hashes, self.header_class, self.classes);
  }
};

/// What --audit keeps of each image.
struct ImageRecord {
  Fingerprint hash;
  std::string path;
  uint32_t width = 0;
  uint32_t height = 0;
  /// In stored units: the mean of the channels' means, the root of their mean variance, and how far the first and the
  /// last third of the channels lie above that mean. NaN for an image without values.
  std::array<float, 4> looks{};
  ImageHashes hashes;
  /// 0 unless it is known to be a volume.
  uint32_t slices = 0;

  /// Each of its channels has one value.
  bool is_blank() const { return looks[1] == 0; }
  static auto fields(auto& self) {
    return std::tie(self.hash, self.path, self.width, self.height, self.looks, self.hashes, self.slices);
  }
  bool operator==(const ImageRecord&) const = default;
};

/// The sums over any number of images. Every kind that was decoded is here, used or not.
struct Totals {
  TotalsByKind kinds;
  std::map<std::string, TotalsByKind, std::less<>> groups;
  std::map<Kind, std::vector<ImageRecord>> images;

  /// Throws Error past the limit of groups.
  TotalsByKind& group(std::string_view name);
  void merge(const Totals& other);
  static auto fields(auto& self) { return std::tie(self.kinds, self.groups, self.images); }
  bool operator==(const Totals&) const = default;
};

}  // namespace pixstat::inline accumulate
