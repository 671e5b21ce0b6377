#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace pixstat::inline release {

enum class Mistake {
  channel_order,
  units,
  scaled_twice,
  variance_as_std,
  swapped,
  mean_as_std,
  mean_of_image_stds,
  preset,
  weights_changed,
  missing,
  different,
  axis,
  unknown,
  unreadable,
  other_data,
  geometry,
  record_only,
  unfollowed
};

inline constexpr std::array<std::string_view, 18> mistake_names{
    "channel_order",   "units",       "scaled_twice",       "variance_as_std",
    "swapped",         "mean_as_std", "mean_of_image_stds", "preset",
    "weights_changed", "missing",     "different",          "axis",
    "unknown",         "unreadable",  "other_data",         "geometry",
    "record_only",     "unfollowed"};

/// Stated numbers beside those that they should be, in the same units.
struct ComparedNumbers {
  std::vector<std::string> channels;
  std::vector<double> mean;
  std::vector<double> std;
  std::vector<double> expected_mean;
  std::vector<double> expected_std;
  /// "dataset" or "record".
  std::string_view expected_by = "dataset";

  bool operator==(const ComparedNumbers&) const = default;
};

struct Finding {
  Mistake kind;
  std::string message;
  std::optional<ComparedNumbers> numbers;
  /// Of the statement that it is about, if there is one. See Statement.
  std::string place;
  std::string file;
  size_t line = 0;
  bool is_allowed = false;
};

using Findings = std::vector<Finding>;
using Mistakes = std::set<Mistake>;

}  // namespace pixstat::inline release
