#pragma once

#include <optional>
#include <string_view>

#include "core/document/mask_finder.hpp"

namespace pixstat {

enum class Split { train, validation, test };

/// By the first of its folders or containers that is named like one, as train, val2017 and cifar_test.tar are.
std::optional<Split> split_of_path(std::string_view path);

/// The hint for a source that holds a training split beside another.
std::optional<Warning> split_warning(const MaskFinder::Groups& folders);

}  // namespace pixstat
