#pragma once

#include "core/document/tally.hpp"

namespace pixstat::inline document {

/// The warning that 16-bit images were scaled to 8 bits.
inline constexpr std::string_view mixed_depths_kind = "mixed_depths";
inline constexpr std::string_view alpha_counted_kind = "alpha_counted";
inline constexpr std::string_view alpha_unshared_kind = "alpha_unshared";
inline constexpr std::string_view filled_kind = "filled";

/// The version of the rule by which units fall to shards. It must rise whenever a unit may fall to another one, since
/// shards of two rules overlap and leave gaps.
inline constexpr uint64_t sharing_rule = 3;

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

/// All that a document's results are made of, and all that a merge needs.
struct State {
  /// The series that count, joined.
  Tally counted;
  /// Only in a part of a whole, whose roles are not settled. It has no series where `counted` is the only one.
  DatasetTally unsettled;
  /// Warnings whose evidence is not kept, as for those about a whole dataset. A merge takes them over as they are.
  std::vector<Warning> settled_warnings;

  /// Under --list, of the paths that it holds, whichever shard they fall to. Its name does not tell it from others.
  std::optional<Fingerprint> listed;
  bool is_upload = false;
  /// Matters only in a shard.
  uint64_t sharing = sharing_rule;
  /// Only in a merged document.
  std::vector<PartSet> parts;
};

}  // namespace pixstat::inline document
