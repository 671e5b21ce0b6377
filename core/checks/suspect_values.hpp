#pragma once

#include "core/stats/suspicions.hpp"
#include "pixstat/document.hpp"

namespace pixstat::inline checks {

/// The warnings of values that were counted but are no measurements, and of pictures that lie in alpha. `found` is of
/// `images` images, which were counted as `type`.
std::vector<Warning> warnings_of(const Suspicions& found, uint64_t images, SampleType type);

}  // namespace pixstat::inline checks
