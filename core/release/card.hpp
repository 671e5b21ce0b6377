#pragma once

#include <span>

#include "core/export/normalization.hpp"

/// The section of a model card that `attach` keeps up to date.
namespace pixstat::inline release {

inline constexpr std::string_view card_name = "README.md";
/// How the line before each table begins.
inline constexpr std::string_view card_units_line = "The numbers are for ";

/// Where it begins and ends, with its marks. None unless both marks are there, in their order, each on a line of its
/// own.
std::optional<std::pair<size_t, size_t>> find_card_section(std::string_view card);

/// The card with a section for a record's inputs, in place of its old one or else at its end. Throws BadFile.
std::string with_card_section(std::string card, std::span<const Normalization> inputs);

}  // namespace pixstat::inline release
