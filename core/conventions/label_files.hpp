#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace pixstat::inline conventions {

// What the paths of published datasets say of a label's values.

/// Of an image's several labels, those of the lowest rank are its masks. Cityscapes has several, and VOC two.
enum class LabelRank { plain, zero_is_a_class, coloured_or_instances };

LabelRank rank_of_label(std::string_view path);
/// Whether a source is named like labels, as masks and masks/train are.
bool is_label_source(std::string_view source);
/// The value of pixels that are not labelled. Outside the datasets that have one, 255 is usually the object.
std::optional<int64_t> usual_ignore_label(std::string_view path);

}  // namespace pixstat::inline conventions
