#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/release/release.hpp"

namespace pixstat {

enum class Mistake {
  channel_order,
  units,
  scaled_twice,
  variance_as_std,
  swapped,
  mean_of_image_stds,
  preset,
  weights_changed,
  missing,
  different
};

inline constexpr std::array<std::string_view, 10> mistake_names{
    "channel_order",      "units",  "scaled_twice",    "variance_as_std", "swapped",
    "mean_of_image_stds", "preset", "weights_changed", "missing",         "different"};

struct Finding {
  Mistake kind;
  std::string message;
};

using Mistakes = std::set<Mistake>;

/// What is wrong with these numbers for this dataset; empty if each is within 1% of its channel's std. If a mistake
/// explains only the mean or only the std, a small difference in the other is reported only when that mistake is
/// `allowed`.
std::vector<Finding> diagnose(const Statement& stated, const Normalization& dataset, const Mistakes& allowed);

/// Compares a release's statements with the dataset, and checks its weight hashes. Returns at most one finding of each
/// kind. Throws Error.
std::vector<Finding> verify(const Release& release, const Normalization& dataset, const Mistakes& allowed);

}  // namespace pixstat
