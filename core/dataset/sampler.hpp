#pragma once

#include <map>

#include "core/dataset/item.hpp"
#include "core/layout/series.hpp"

namespace pixstat::inline dataset {

/// Takes the images whose paths hash to no more than a threshold. This is the one place where sampling is decided.
struct Sampler {
  const SeriesNamer& namer;
  uint64_t seed = 0;
  /// By the marker of the series. Of a series that has no threshold, nothing is taken.
  std::map<std::string, uint64_t> thresholds;

  /// Sets `unsampled` if the item is not taken.
  void mark(Item& item) const;
};

}  // namespace pixstat::inline dataset
