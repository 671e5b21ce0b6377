#pragma once

#include "core/base/json.hpp"
#include "core/document/tally.hpp"

namespace pixstat::inline document {

/// The keys `kinds` and `groups` of a state or of one of its series: the sums, and the paths that go with each kind.
Json write_sums(const Tally& tally, const Options& options);
/// What is wrong is thrown as any std::exception.
void read_sums(const Json& json, const Options& options, Tally& tally);

}  // namespace pixstat::inline document
