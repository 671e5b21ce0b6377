#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/conventions/splits.hpp"
#include "core/layout/legend.hpp"
#include "pixstat/document.hpp"

namespace pixstat::inline layout {

/// What a project file says of a dataset. Its patterns are globs as for --include, and the first that matches decides.
struct Project {
  struct RolePattern {
    std::string glob;
    /// images, channel or labels.
    Role role = Role::images;
    /// Empty for labels.
    std::string input;
    /// Empty unless the role is channel. An input's channels are in the order of their first patterns.
    std::string channel;
    size_t line = 0;
    /// Empty but for labels that have a name of their own.
    std::string series;
  };
  struct SplitPattern {
    std::string glob;
    Split split = Split::train;
    size_t line = 0;
  };

  /// What messages call the file.
  std::string label;
  /// Those of labels come first, so that `*_mask.png` wins over `*.png`.
  std::vector<RolePattern> roles;
  std::vector<SplitPattern> splits;
  /// For the inputs that have options of their own: all options of their files, with the scan's and the flags'.
  std::map<std::string, Options> input_options;
  /// The scan takes only some of the files that are described, so a pattern may be left without any.
  bool is_narrowed = false;
  Legend legend;
};

}  // namespace pixstat::inline layout
