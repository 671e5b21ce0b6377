#pragma once

#include <optional>
#include <string>
#include <vector>

namespace pixstat {

using Rows = std::vector<std::vector<std::string>>;

/// The first column is set to the left, and the others to the right.
std::string in_columns(const Rows& rows);

/// Six decimals, unless those would hide a small number or bloat a huge one.
std::string number_text(std::optional<double> value);

}  // namespace pixstat
