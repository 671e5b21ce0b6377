#pragma once

#include "core/layout/description.hpp"
#include "core/layout/evidence.hpp"
#include "pixstat/document.hpp"

namespace pixstat::inline layout {

/// What is known of a dataset beside its series.
struct LayoutHints {
  std::optional<Description> description;
  /// Their names may say that it is nnU-Net's.
  std::vector<std::string> sources;
  bool has_channel_pattern = false;
  /// --color asks for gray or RGB, which several files' channels are not.
  bool forbids_channels = false;
  /// Only some of the files were seen, so a file's partner may be in another part.
  bool is_part = false;
  bool has_includes = false;
};

/// How a dataset's series are to be counted.
struct DatasetLayout {
  std::set<SeriesKey> counted;
  /// The markers of the series that are not counted.
  std::map<std::string, Role> left_out;
  /// The tokens of the series that are the channels of one image, in order, and the names of those channels.
  std::vector<std::string> channel_tokens;
  std::vector<std::string> channel_names;
  /// For the user: images and channels first.
  std::vector<Series> series;
  /// What was left out, and what is in doubt.
  std::vector<Warning> warnings;

  /// Whether every file counts as one image.
  bool is_plain() const { return left_out.empty() && channel_tokens.empty(); }
};

/// Leaves a series out only where its path, its content and its pairing agree. docs/layouts.md has the rules.
DatasetLayout decide_layout(const std::map<SeriesKey, const SeriesEvidence*>& series, const LayoutHints& hints);

}  // namespace pixstat::inline layout
