#pragma once

#include "core/release/statement.hpp"

namespace pixstat::inline release {

/// What the name of a tensor, a key or a variable says of its numbers, as in `model.pixel_mean` or `CIFAR10_STD`.
struct NumberName {
  enum class Part { mean, std, variance };

  Part part = Part::mean;
  /// The rest of the name, which a mean and its std have in common.
  std::string pair;
  /// The name has a word such as `pixel` or `img`.
  bool is_of_images = false;
  /// The name's last part has a word that says nothing to us, such as a dataset's name.
  bool has_other_words = false;
  /// Detectron2, SAM and MMEngine use such names for numbers of 0 to 255.
  bool may_be_stored = false;
  bool is_bgr = false;
};

/// None unless it names a mean or a spread, and none for those of something else, such as `running_mean`.
std::optional<NumberName> parse_number_name(std::string_view name);

/// Makes a std of a variance, and RGB of BGR, where the name of the spread says so.
void apply_name(const NumberName& name, Statement& statement);

}  // namespace pixstat::inline release
