#pragma once

#include "core/release/release.hpp"

namespace pixstat {

struct Criteria {
  Mistakes allowed;
  /// As a share of a channel's std.
  double tolerance = usual_tolerance;
};

/// What is wrong with these numbers for this dataset; empty if each is within the tolerance. If a mistake explains only
/// the mean or only the std, a small difference in the other is reported only when that mistake is allowed.
Findings diagnose(const Statement& stated, const Normalization& dataset, const Criteria& criteria);

/// The same for what the statement's loader makes of the numbers and of the dataset's values.
Findings judge(const Statement& stated, const Normalization& dataset, const Criteria& criteria);

/// Judges a release's statements, and checks its records. Returns at most one finding of each kind. Throws Error.
Findings verify(const Release& release, const Normalization& dataset, const Criteria& criteria);

/// "--resize 256 --crop 224", without a crop that changes nothing. Empty for no steps.
std::string geometry_flags(const Preprocessing& steps);

}  // namespace pixstat
