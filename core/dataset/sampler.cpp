#include "core/dataset/sampler.hpp"

#include "core/base/fingerprint.hpp"

namespace pixstat::inline dataset {

void Sampler::mark(Item& item) const {
  if (item.claim == Claim::container) return;
  // Sources often have the same paths within them, which should not be drawn together.
  const uint64_t salt = item.source_index == 0 ? 0 : hash_of_path("", item.source_index);
  const uint64_t hash = hash_of_path(item.within(), seed ^ salt);
  const auto threshold = thresholds.find(thresholds.empty() ? "" : namer.place_of(item.within()).key.marker);
  if (threshold == thresholds.end() || hash > threshold->second) item.unsampled = hash;
}

}  // namespace pixstat::inline dataset
