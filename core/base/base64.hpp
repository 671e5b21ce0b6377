#pragma once

#include <optional>
#include <string>

#include "core/base/bytes.hpp"

namespace pixstat::inline base {

std::string to_base64(Bytes bytes);
std::optional<Buffer> from_base64(std::string_view text);

}  // namespace pixstat::inline base
