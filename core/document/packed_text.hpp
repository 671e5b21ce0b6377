#pragma once

#include <optional>
#include <string>

#include "core/base/bytes.hpp"

namespace pixstat::inline document {

/// Binary data in a document: Base64 of zlib.
std::string to_packed_text(std::string_view plain);
/// None if it is damaged.
std::optional<Buffer> from_packed_text(std::string_view text);

}  // namespace pixstat::inline document
