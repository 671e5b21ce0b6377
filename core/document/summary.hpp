#pragma once

#include "pixstat/document.hpp"

/// The parts of `describe_dataset`, for those who show them apart.
namespace pixstat::inline document {

/// "8 volumes with 64 slices", or "6 samples in 24 channel files".
std::string describe_units(const UnitCounts& counts);
/// As above, or "40 samples of 3 variables in 7 channels".
std::string describe_units(const Input& input, const Document& document);
/// Those of its chosen input, or else "2 inputs (6 images, 6 volumes with 48 slices)". It has no names.
std::string describe_units(const Document& document);

/// What one of those that `used` counts is called: "image", "volume", "clip", "channel file", or "item" in a mixture.
std::string_view unit_noun(const Document& document);
/// "2,975 images in leftImg8bit; left out: 8,925 labels in gtFine", with this noun for what is counted.
std::string describe_roles(const std::vector<Series>& series, std::string_view noun);

}  // namespace pixstat::inline document
