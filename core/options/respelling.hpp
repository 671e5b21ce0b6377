#pragma once

#include "core/options/table.hpp"
#include "pixstat/error.hpp"

namespace pixstat::inline options {

/// The parts of a value as people write it, such as "(224, 224)" or "3 x 32 x 32".
std::vector<std::string> value_parts(std::string_view value);

/// The value with each misspelt word between its commas replaced by the nearest choice. None if there is no such value.
std::optional<std::string> nearest_value(std::string_view value, std::span<const std::string_view> choices);

/// For a value that the option refuses: the valid ones that it may mean.
std::vector<Advice> respellings(const OptionSpec& spec, std::string_view value);

}  // namespace pixstat::inline options
