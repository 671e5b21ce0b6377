#pragma once

#include "core/release/diagnose.hpp"
#include "core/release/release.hpp"

namespace pixstat::inline release {

struct Judgement {
  Findings findings;
  /// The largest that was applied.
  double tolerance = usual_tolerance;
  /// What a reader should know of what passed, or was not checked.
  std::vector<std::string> notes;

  bool is_ok() const { return std::ranges::all_of(findings, &Finding::is_allowed); }
};

/// Judges a release's statements by what their loaders make of the numbers and of the dataset's values, and checks its
/// records. Throws Error.
Judgement verify(const Release& release, const Normalization& dataset, const Criteria& criteria);

}  // namespace pixstat::inline release
