#pragma once

#include "core/formats/arrays/axes.hpp"

namespace pixstat::inline formats {

/// Which steps of an array's axes are read, and which of them are levels.
struct ArraySteps {
  explicit ArraySteps(size_t rank = 0) : taken(rank), levels(rank) {}

  /// For each axis, its indices in rising order, or none if all are read.
  std::vector<std::optional<Shape>> taken;
  /// For each axis, the names of all its steps. Empty unless they are levels.
  std::vector<std::vector<std::string>> levels;
  /// The level of a variable that has no axis for it.
  std::string only_level;
  std::vector<std::string> channel_names;
  /// A condition of --where says nothing of this array.
  bool lacks_coordinate = false;

  /// How many steps are read of an axis that has `stored`.
  uint64_t size(size_t axis, uint64_t stored) const { return taken[axis] ? taken[axis]->size() : stored; }
  /// The stored index of the `step`th that is read.
  uint64_t at(size_t axis, uint64_t step) const { return taken[axis] ? (*taken[axis])[step] : step; }
  bool has_levels() const {
    return std::ranges::any_of(levels, [](const auto& names) { return !names.empty(); });
  }
};

}  // namespace pixstat::inline formats
