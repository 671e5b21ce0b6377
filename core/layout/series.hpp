#pragma once

#include <compare>
#include <memory>
#include <optional>
#include <string>
#include <tuple>

#include "core/layout/channel_pattern.hpp"
#include "pixstat/document.hpp"

namespace pixstat::inline base {
struct UnitFacts;
}

namespace pixstat::inline layout {

struct ChannelToken;
struct Project;

/// What a set of files was taken for.
struct Assignment {
  /// Empty unless the files count.
  std::string input;
  /// Among the input's channels, or else among the series.
  uint64_t order = 0;
  Role role = Role::images;
  std::string series;
  std::string channel;

  bool is_counted() const { return role == Role::images || role == Role::channel; }
  static auto fields(auto& self) { return std::tie(self.input, self.order, self.role, self.series, self.channel); }
  auto operator<=>(const Assignment&) const = default;  // NOLINT(modernize-use-nullptr): a mistake of clang-tidy 14
};

struct SplitPlace {
  /// One of `split_names`, or empty.
  std::string name;
  /// Its files count unless --split says otherwise.
  bool is_default = true;

  static auto fields(auto& self) { return std::tie(self.name, self.is_default); }
  // NOLINTNEXTLINE(modernize-use-nullptr,readability-implicit-bool-conversion): mistakes of clang-tidy 14
  auto operator<=>(const SplitPlace&) const = default;
};

struct Placement {
  Assignment assignment;
  SplitPlace split;

  auto operator<=>(const Placement&) const = default;  // NOLINT(modernize-use-nullptr): as above
};

/// What the column of a list or a table says, as in UnitFacts.
struct RowSplit {
  /// One of `split_names`, or empty.
  std::string name;
  bool is_listed = false;
  bool is_named = false;

  static auto fields(auto& self) { return std::tie(self.name, self.is_listed, self.is_named); }
  // NOLINTNEXTLINE(modernize-use-nullptr,readability-implicit-bool-conversion): as above
  auto operator<=>(const RowSplit&) const = default;
};

/// What a project file, a row or an earlier result says of a file. What they leave open is inferred.
struct Given {
  std::optional<Assignment> assignment;
  std::optional<SplitPlace> split;
  /// The numbers, from 1, of the project's patterns that said so.
  uint64_t role_pattern = 0;
  uint64_t split_pattern = 0;
  RowSplit row_split;

  static auto fields(auto& self) {
    return std::tie(self.assignment, self.split, self.role_pattern, self.split_pattern, self.row_split);
  }
  auto operator<=>(const Given&) const = default;  // NOLINT(modernize-use-nullptr): as above
};

/// A named array, or one level of it.
struct VariableLevel {
  std::string variable;
  std::string level;

  static auto fields(auto& self) { return std::tie(self.variable, self.level); }
  auto operator<=>(const VariableLevel&) const = default;  // NOLINT(modernize-use-nullptr): as above
};

/// The files of one key are summed apart from the others, until it is known what they are.
struct SeriesKey {
  /// The path's template.
  std::string shape;
  /// The path's word for labels, such as "mask", or its first and last, as in "segment/mask". Empty if it has none.
  /// That of a clip begins with a word of clips.hpp. Unlike the template's words, it is never given up.
  std::string marker;
  /// The name's channel token. Empty if it has none.
  std::string channel;
  Given given;
  /// What the file's header says that it is, or a robot's camera. Empty for a file that was not decoded.
  std::string header;
  std::optional<VariableLevel> array;

  static auto fields(auto& self) {
    return std::tie(self.shape, self.marker, self.channel, self.given, self.header, self.array);
  }
  auto operator<=>(const SeriesKey&) const = default;  // NOLINT(modernize-use-nullptr): as above
};

/// The marker of Sentinel-2's bands at a coarser resolution than a product may have them in.
inline constexpr std::string_view resampled_marker = "resampled";
/// The series of the files that a project file does not name.
inline constexpr std::string_view unnamed_series = "other";
/// A lone input, and its series.
inline constexpr std::string_view lone_input = "images";

/// The last word of a key's marker.
std::string_view last_marker(std::string_view marker);

/// Whether a series with this marker is one of labels, if its content agrees.
bool may_mark_labels(std::string_view marker);

/// What a file's name has in common with its label's: the same for 07_img.tif and 7_mask.png. It ends in a slash.
std::string sample_key(std::string_view name);

struct SeriesPlace {
  SeriesKey key;
  /// The files of the lowest ranks are a series' examples.
  uint64_t rank = 0;
  /// Where in the document's path the part begins that the template is of.
  size_t named_at = 0;
  /// Those of the unit's id, which must outlive this. May be null.
  const UnitFacts* facts = nullptr;
};

/// Sorts files into series by their paths. Any thread may call it.
class SeriesNamer {
 public:
  /// With `has_several_sources`, a source's name is part of a template, though never a split.
  explicit SeriesNamer(const Options& options, bool has_several_sources = false,
                       std::shared_ptr<const Project> project = nullptr);

  /// The path within the source begins at `within_at`. A member is a unit that a reader found in a file.
  SeriesPlace place_of(std::string_view path, size_t within_at = 0, bool is_member = false,
                       const UnitFacts* facts = nullptr) const;
  /// The texts by which a file's name and its label's tell their sample, from the most exact to the least.
  std::vector<std::string> sample_names(std::string_view path) const;
  /// The path of a file with this role, without its ending and its channel token.
  std::string stem_of(std::string_view path, Role role) const;

 private:
  /// A token that is only a number stays, since it may be a frame's.
  std::string without_channel(std::string_view path) const;
  ChannelToken token_in(std::string_view path) const;
  Given given_for(const std::string& within) const;

  bool is_on_;
  bool names_sources_;
  std::optional<ChannelPattern> pattern_;
  std::shared_ptr<const Project> project_;
};

}  // namespace pixstat::inline layout
