#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pixstat::inline options {

/// "white", "black", "#rrggbb" or "R,G,B".
std::optional<std::array<uint8_t, 3>> parse_color(std::string_view text);
/// The colour's name, or else "#rrggbb".
std::string color_text(const std::array<uint8_t, 3>& color);

}  // namespace pixstat::inline options
