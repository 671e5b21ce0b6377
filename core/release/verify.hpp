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

/// What is wrong with these numbers for this dataset; nothing if each lies within 1% of its channel's std. Where a
/// mistake explains one half, a small difference in the other is reported only once that mistake is `allowed`.
std::vector<Finding> diagnose(const Statement& stated, const Normalization& dataset, const Mistakes& allowed);

/// Holds all that a release says, and its weights' hashes, against the dataset. One finding of a kind. Throws Error.
std::vector<Finding> verify(const Release& release, const Normalization& dataset, const Mistakes& allowed);

}  // namespace pixstat
