#pragma once

#include <optional>
#include <string_view>

#include "core/base/bytes.hpp"

namespace pixstat::inline base {

/// Says what a file is, by its first bytes, if it is one of the things that a failed download leaves behind.
std::optional<std::string_view> failed_download(Bytes head);

}  // namespace pixstat::inline base
