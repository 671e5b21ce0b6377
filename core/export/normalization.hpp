#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/image/kind.hpp"
#include "core/options/table.hpp"
#include "pixstat/export.hpp"

namespace pixstat {

/// "[0.5, 1.0]" without its brackets, with every digit that a double needs.
std::string joined(const Numbers& numbers, std::string_view separator = ", ");
/// "[0.485, 0.456, 0.406]", to six digits, for messages.
std::string brief(const Numbers& numbers);

/// The record, which docs/releases.md describes. It holds no path and no file's name.
Json record_of(const Normalization& normalization);

}  // namespace pixstat
