#pragma once

#include <array>
#include <set>
#include <string>
#include <string_view>
#include <vector>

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
  different,
  axis,
  unknown,
  other_data,
  geometry
};

inline constexpr std::array<std::string_view, 14> mistake_names{
    "channel_order", "units",           "scaled_twice", "variance_as_std", "swapped", "mean_of_image_stds",
    "preset",        "weights_changed", "missing",      "different",       "axis",    "unknown",
    "other_data",    "geometry"};

struct Finding {
  Mistake kind;
  std::string message;
};

using Findings = std::vector<Finding>;
using Mistakes = std::set<Mistake>;

}  // namespace pixstat
