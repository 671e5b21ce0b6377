#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <string_view>

#include "core/base/error.hpp"

namespace pixstat {

/// Keeps keys in the order in which they were written.
using Json = nlohmann::ordered_json;

/// Refuses nesting past the limit. Throws Error of the given kind, about `what`.
Json parse_json(std::string_view text, std::string_view what, Failure failure);

/// Indented, with a final newline. Bytes that are not UTF-8, as in some file names, become U+FFFD.
std::string json_text(const Json& json);

/// 255 rather than 255.0.
Json json_number(double value);

}  // namespace pixstat
