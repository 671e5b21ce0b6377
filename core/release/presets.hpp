#pragma once

#include <span>

#include "core/export/normalization.hpp"

namespace pixstat::inline release {

/// For values of 0 to 1, in RGB order.
struct DefaultNumbers {
  Numbers mean;
  Numbers std;
};

DefaultNumbers imagenet_numbers();
DefaultNumbers clip_numbers();

/// The published numbers of pretrained weights.
struct Preset {
  std::string_view name;
  /// What follows "the numbers are".
  std::string_view owner;
  DefaultNumbers numbers;
};

std::span<const Preset> presets();
/// Throws Error, with the nearest name.
Normalization normalization_of_preset(std::string_view name);

}  // namespace pixstat::inline release
