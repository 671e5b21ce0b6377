#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/smallest_values.hpp"

namespace pixstat::inline base {

/// What files of arrays have, and what --key and --where found there. One file may lack a name, as where each variable
/// has its own. Only all files together show that a name is wrong.
struct Inventory {
  using Names = SmallestValues<std::string, 40, std::set>;

  /// A coordinate that --where names.
  struct Range {
    /// A number to sort by, and the text to show.
    std::pair<double, std::string> low;
    std::pair<double, std::string> high;
    bool is_selected = false;

    static auto fields(auto& self) { return std::tie(self.low, self.high, self.is_selected); }
  };

  Names arrays;
  /// The values of --key that name an array.
  std::set<std::string> keys;
  Names coordinates;
  std::map<std::string, Range> ranges;
  /// The names in --where that a variable lacks.
  std::set<std::string> lacking;

  void add_range(const std::string& name, const Range& range);
  void merge(const Inventory& other);
  /// Throws the Error for a key or a coordinate that no file has, or for a condition that selects nothing.
  void check(const std::vector<std::string>& wanted_keys) const;

  static auto fields(auto& self) {
    return std::tie(self.arrays, self.keys, self.coordinates, self.ranges, self.lacking);
  }
};

}  // namespace pixstat::inline base
