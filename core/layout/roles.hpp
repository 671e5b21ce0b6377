#pragma once

#include "core/layout/by_series.hpp"
#include "core/layout/description.hpp"
#include "core/layout/evidence.hpp"
#include "core/layout/samples.hpp"

namespace pixstat::inline layout {

/// The values of a channel, as they are stored.
struct Spread {
  double count = 0;
  double mean = 0;
  double variance = 0;
};

/// What is known of the files of one key.
struct Findings {
  const SeriesEvidence* evidence = nullptr;
  /// That of most files. None if none was decoded.
  std::optional<Kind> kind;
  std::vector<Spread> spreads;
};

/// What is known of a dataset beside its series.
struct LayoutHints {
  std::optional<Description> description;
  /// Their names may say that it is nnU-Net's.
  std::vector<std::string> sources;
  /// False under --layout files.
  bool finds_roles = true;
  bool has_channel_pattern = false;
  /// --color asks for gray or RGB, which several files' channels are not.
  bool forbids_channels = false;
  /// Only some of the files were seen, so a file's partner may be in another part.
  bool is_part = false;
  /// The user has named the files or their splits, so all of them count.
  bool takes_all_splits = false;
  /// The values of --key.
  std::vector<std::string> keys;
};

/// What became of the files of one key.
struct Placed : Placement {
  SampleNamer samples;
  /// Globs for the whole series.
  std::vector<std::string> patterns;
  /// A glob for what made its split. Empty unless that was inferred.
  std::string split_pattern;

  /// Keys are placed when their templates are final.
  void merge(const Placed& /*other*/) {}
};

struct DatasetLayout {
  BySeries<Placed> placed;

  std::vector<Warning> warnings;
};

/// Finds the splits, the labels, the channels and the inputs. docs/layouts.md has the rules. Throws Error.
DatasetLayout decide_layout(const std::map<SeriesKey, Findings>& found, const LayoutHints& hints);

}  // namespace pixstat::inline layout
