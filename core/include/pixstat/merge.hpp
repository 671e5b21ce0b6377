#pragma once

#include "core/document/parts.hpp"
#include "core/document/tally.hpp"

namespace pixstat {

/// Makes one document of those of disjoint parts, taking them one at a time and in any order. Calls throw Error.
class Merger {
 public:
  /// Refusals call it `label`.
  void add(const Document& document, const std::string& label);
  /// Unless `partial`, no shard may be missing. With `strict`, no image may be left out.
  Document finish(bool partial, bool strict = false);

 private:
  void check_options(const Options& options, const std::string& label);

  std::optional<Options> options_;
  std::string first_label_;
  Parts parts_;
  /// By their sources, whose names are put before their paths if there turn out to be several.
  std::map<std::vector<std::string>, Tally> tallies_;
  std::map<std::string, Warning> warnings_;
};

}  // namespace pixstat
