#pragma once

#include "core/base/memory.hpp"
#include "core/scan/outcome.hpp"

namespace pixstat::inline scanning {

/// Claims what a growing tally will take once its document is written, so that a scan fails early and not at its end.
class TallyMemory {
 public:
  /// To be called for each outcome that is recorded. Throws Error.
  void follow(const DatasetTally& tally, const Outcome& outcome);

 private:
  ResultMemory groups_;
  ResultMemory images_;
  size_t outcomes_ = 0;
};

}  // namespace pixstat::inline scanning
