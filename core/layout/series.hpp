#pragma once

#include <compare>
#include <optional>
#include <string>
#include <tuple>

#include "core/layout/channel_pattern.hpp"
#include "pixstat/options.hpp"

namespace pixstat::inline layout {

/// What a file's path says of its role. The files of one key are a series, and are summed apart from the others.
struct SeriesKey {
  /// The path's word for labels, such as "mask", or its first and last, as in "segment/mask". Empty if it has none.
  /// That of a clip begins with a word of clips.hpp.
  std::string marker;
  /// The name's channel token. Empty if it has none.
  std::string channel;

  static auto fields(auto& self) { return std::tie(self.marker, self.channel); }
  auto operator<=>(const SeriesKey&) const = default;  // NOLINT(modernize-use-nullptr): a mistake of clang-tidy 14
};

/// The marker of Sentinel-2's bands at a coarser resolution than their own.
inline constexpr std::string_view resampled_marker = "resampled";

/// The last word of a key's marker.
std::string_view last_marker(std::string_view marker);

/// Whether a series with this marker is one of labels, if its content and its partner agree.
bool may_mark_labels(std::string_view marker);

/// What a file's name has in common with its label's: the same for 07_img.tif and 7_mask.png. It ends in a slash.
std::string sample_key(std::string_view name);

struct SeriesPlace {
  SeriesKey key;
  /// A hash that an image, its label and its other channels have in common. Other samples may have it too.
  uint64_t stem = 0;
};

/// Sorts files into series by their paths within the source. Any thread may call it.
class SeriesNamer {
 public:
  SeriesNamer(LayoutMode layout, const std::string& channel_pattern);

  SeriesPlace place_of(std::string_view path) const;
  /// The texts by which a file's name and its label's tell their sample, from the most exact to the least.
  std::vector<std::string> sample_names(std::string_view path) const;

 private:
  /// Returns the path without its extension and its channel token.
  std::string without_channel(std::string_view path, SeriesKey& key) const;

  bool is_on_;
  std::optional<ChannelPattern> pattern_;
};

}  // namespace pixstat::inline layout
