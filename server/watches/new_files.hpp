#pragma once

#include "core/manifest/manifest.hpp"
#include "server/watches/baseline.hpp"
#include "server/watches/watch.hpp"

namespace pixstat::inline watches {

struct NewFiles {
  /// Of the latest batch that fails, or else of the files that are new. None if there are neither.
  Verdict verdict;
  /// For the next check.
  std::string seen;
};

/// Judges the images that `seen` lacks, and again what is left of each batch that failed. `accepts` takes the latest of
/// those as known. Throws Error.
NewFiles judge_new_files(const Manifest& manifest, std::string_view seen, const std::vector<InputPair>& pairs,
                         const Gates& gates, bool accepts);

}  // namespace pixstat::inline watches
