#pragma once

#include <map>
#include <span>
#include <tuple>

#include "core/image/pixels.hpp"
#include "core/stats/moments.hpp"

namespace pixstat::inline stats {

/// The evidence that one stored value marks missing data. It is summed over the sampled channels that have the value.
struct Spike {
  /// In how many images it was seen, and the sum of its shares in them, each in thousandths of a channel.
  uint64_t images = 0;
  uint64_t thousandths = 0;
  /// The samples that have the value, the others, and those of the others that lie close to it or beyond it.
  uint64_t hits = 0;
  uint64_t others = 0;
  uint64_t close = 0;
  /// About how many distinct values the others have in each channel, and how many at most could have been told.
  uint64_t distinct = 0;
  uint64_t most_distinct = 0;
  /// A bit for the hash of each of the others.
  uint64_t seen = 0;

  void merge(const Spike& other);
  bool operator==(const Spike&) const = default;
};

/// What samples of the stored pixels say of values that are counted, but may be no part of the picture. It merges in
/// any order. core/checks/suspect_values.cpp makes the warnings.
struct Suspicions {
  std::map<double, Spike> spikes;
  /// How many images have pixels of the padding that they declare.
  std::map<ValueRange, uint64_t> paddings;
  /// How many images have their picture in alpha alone, by the colour over which it shows.
  uint64_t shown_on_white = 0;
  uint64_t shown_on_black = 0;
  /// How many images leave out samples for a nodata value of their own, which --nodata would let in.
  uint64_t with_own_nodata = 0;

  void merge(const Suspicions& other);
  static auto fields(auto& self) {
    return std::tie(self.spikes, self.paddings, self.shown_on_white, self.shown_on_black, self.with_own_nodata);
  }
  bool operator==(const Suspicions&) const = default;
};

/// Whether it is one of the values, such as -9999, that programs write for missing data and that hardly occur by
/// chance.
bool is_telltale(double value);

/// Each looks at the `sample` of one image. `exact` are the sums of all its stored samples, or empty. Their extremes
/// show a value that is too rare for the sample.
void look_for_spikes(const ImageInfo& info, Bytes sample, std::span<const ChannelStats> exact, Suspicions& found);
void look_for_padding(const ImageInfo& info, Bytes sample, Suspicions& found);
void look_for_picture_in_alpha(const ImageInfo& info, Bytes sample, Suspicions& found);

}  // namespace pixstat::inline stats
