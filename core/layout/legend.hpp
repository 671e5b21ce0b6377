#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "core/base/smallest_values.hpp"

namespace pixstat::inline layout {

/// One number, or red, green and blue.
using ClassValue = std::vector<int64_t>;

/// What the values of a dataset's labels stand for.
struct Legend {
  std::map<ClassValue, std::string> names;
  /// The value of pixels that are not labelled.
  std::optional<ClassValue> ignored;

  bool empty() const { return names.empty() && !ignored; }
  static auto fields(auto& self) { return std::tie(self.names, self.ignored); }
  auto operator<=>(const Legend&) const = default;  // NOLINT(modernize-use-nullptr): a mistake of clang-tidy 14
};

/// Those of the datasets in one result. Two are enough to show that they disagree.
struct Legends {
  using Some = SmallestValues<Legend, 2, std::set>;

  /// Those of dataset.json.
  Some described;
  /// Those of project files, which win.
  Some declared;

  void merge(const Legends& other) {
    described.merge(other.described);
    declared.merge(other.declared);
  }

  /// It is empty where datasets disagree.
  Legend common() const {
    const auto only = [](const Some& some) { return some.values().size() == 1 ? *some.values().begin() : Legend(); };
    Legend legend = only(declared);
    const Legend own = only(described);
    if (!legend.ignored && own.ignored && !legend.names.contains(*own.ignored)) legend.ignored = own.ignored;
    legend.names.insert(own.names.begin(), own.names.end());
    return legend;
  }

  static auto fields(auto& self) { return std::tie(self.described, self.declared); }
};

}  // namespace pixstat::inline layout
