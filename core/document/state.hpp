#pragma once

#include "core/document/kind_group.hpp"
#include "core/document/tally.hpp"

namespace pixstat::inline document {

/// The warning that 16-bit images were scaled to 8 bits.
inline constexpr std::string_view mixed_depths_kind = "mixed_depths";
inline constexpr std::string_view alpha_counted_kind = "alpha_counted";
inline constexpr std::string_view alpha_unshared_kind = "alpha_unshared";
inline constexpr std::string_view filled_kind = "filled";

/// The version of the rule by which units fall to shards. It must rise whenever a unit may fall to another one, since
/// shards of two rules overlap and leave gaps.
inline constexpr uint64_t sharing_rule = 5;

/// The shards of one scan that a merged document holds.
struct PartSet {
  std::vector<std::string> sources;
  /// The options that picked its files, as JSON.
  std::string picks;
  /// 1 for a scan that was not sharded.
  uint64_t shard_count = 1;
  /// Each one's fingerprint, by its index.
  std::map<uint64_t, Fingerprint> shards;
  /// The source was an upload, and not a file or folder that is called "upload".
  bool is_upload = false;
  uint64_t sharing = sharing_rule;
};

/// What a server calls an upload that has no name.
inline constexpr std::string_view upload_label = "upload";
/// The source of an Accumulator's document.
inline constexpr std::string_view memory_label = "(memory)";

/// The sums of each series in each split. What was said of files that are in no series has the empty placement.
using Settled = std::map<Placement, Tally>;

/// All that a document's results are made of, and all that a merge needs.
struct State {
  std::shared_ptr<const Settled> settled = std::make_shared<Settled>();
  /// Those of the chosen input and split, joined. It has no records of images.
  Tally counted;
  /// It has series only in a part of a whole, whose roles the other parts may yet change.
  DatasetTally unsettled;
  /// Only if a project file gives an input options of its own. The empty name has those of all others.
  std::map<std::string, Options> input_options;
  /// Warnings whose evidence is not kept, as for those about a whole dataset. A merge takes them over as they are.
  std::vector<Warning> settled_warnings;

  /// Under --list, of the paths that it holds, whichever shard they fall to, and in a shard of the project file's
  /// text. Their names do not tell them from others.
  std::optional<Fingerprint> listed;
  bool is_upload = false;
  /// Matters only in a shard.
  uint64_t sharing = sharing_rule;
  /// Only in a merged document.
  std::vector<PartSet> parts;
};

}  // namespace pixstat::inline document
