#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/smallest_values.hpp"
#include "core/image/appearance.hpp"
#include "core/layout/series.hpp"
#include "pixstat/kind.hpp"

namespace pixstat::inline layout {

/// How many files of each series are looked at to learn its role.
inline constexpr size_t probed_images = 12;

/// The files of the lowest ranks are a random sample, and the same samples in every series.
struct Example {
  uint64_t rank = 0;
  /// The part that its template is of.
  std::string path;

  static auto fields(auto& self) { return std::tie(self.rank, self.path); }
  auto operator<=>(const Example&) const = default;  // NOLINT(modernize-use-nullptr): a mistake of clang-tidy 14
};

template <size_t Limit, class T = Example>
struct Examples : SmallestValues<T, Limit, std::set> {
  /// Whether `offer` would keep it. This copies no path.
  bool takes(uint64_t rank, std::string_view path) const {
    if (!this->is_full()) return true;
    const Example& last = *this->values().rbegin();
    return std::pair(rank, path) <= std::pair(last.rank, std::string_view(last.path));
  }
};

/// An example that was decoded.
struct Look : Example {
  uint32_t width = 0;
  uint32_t height = 0;
  Appearance appearance;

  static auto fields(auto& self) { return std::tie(self.rank, self.path, self.width, self.height, self.appearance); }
};

/// All that the role of a series is judged by. Its size is bounded, and it does not depend on the order of the files.
struct SeriesEvidence {
  /// Decoded or not.
  uint64_t files = 0;
  /// Of those that were decoded.
  std::map<Kind, uint64_t> kinds;
  /// The deepest folder that holds all of the files.
  std::string folder;
  Examples<48> examples;
  Examples<probed_images, Look> looks;
  /// Once the series is settled, these stand in for the examples.
  SmallestValues<std::string, 256, std::set> patterns;
  /// As one of the files has it, if they are parts of a named array.
  SmallestValues<Variable, 1, std::set> variable;

  /// `kind` is null for a file that was not decoded.
  void add(uint64_t rank, std::string_view path, const Kind* kind);
  void merge(const SeriesEvidence& other);
  uint64_t decoded() const;

  static auto fields(auto& self) {
    return std::tie(self.files, self.kinds, self.folder, self.examples, self.looks, self.patterns, self.variable);
  }
};

}  // namespace pixstat::inline layout
