#pragma once

#include "core/release/statement.hpp"

namespace pixstat::inline release {

struct Criteria {
  Mistakes allowed;
  /// As a share of a channel's std.
  double tolerance = usual_tolerance;
  /// The tolerance grows by the sampling error, for other images than a record's.
  bool allows_for_sampling = true;
  /// The model's input. Empty for whichever fit the dataset.
  std::string input;
  /// What messages call the right numbers' source.
  std::string_view reference = "dataset";
};

/// What is wrong with these numbers for this dataset; empty if each is within the tolerance. If a mistake explains only
/// the mean or only the std, a small difference in the other is reported only when that mistake is allowed.
Findings diagnose(const Statement& stated, const Normalization& dataset, const Criteria& criteria);

/// How right numbers depart from each channel's own mean and std, as sentences.
std::vector<std::string> simplifications_of(const Statement& stated, const Normalization& dataset);

}  // namespace pixstat::inline release
