#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pixstat::inline client {

using Rows = std::vector<std::vector<std::string>>;

/// The first `text_columns` are left-aligned, and the others are right-aligned.
std::string in_columns(const Rows& rows, size_t text_columns = 1);

/// Breaks at spaces. A longer word has a line of its own.
std::vector<std::string> wrapped_lines(std::string_view text, size_t width);

/// Six decimals, or scientific notation for very small and very large numbers.
std::string number_text(std::optional<double> value);

}  // namespace pixstat::inline client
