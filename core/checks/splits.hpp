#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/checks/masks.hpp"

namespace pixstat {

enum class Split { train, validation, test };

/// A name such as train, val2017 or cifar_test.tar.
struct SplitName {
  /// Its other words. Splits of one dataset have the same, unlike the classes bullet_train and test_tube.
  std::string family;
  Split split;
};

/// The first of its folders or containers that is named like a split.
std::optional<SplitName> split_of_path(std::string_view path);

/// The hint for a source that holds a training split beside another.
std::optional<Warning> split_warning(const MaskFinder::Groups& folders);

}  // namespace pixstat
