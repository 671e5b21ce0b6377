#include "core/options/color_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/text.hpp"

namespace pixstat::inline options {
namespace {

struct NamedColor {
  std::string_view name;
  std::array<uint8_t, 3> color;
};

constexpr std::array named_colors{NamedColor{"white", {255, 255, 255}}, NamedColor{"black", {0, 0, 0}}};

}  // namespace

std::optional<std::array<uint8_t, 3>> parse_color(std::string_view text) {
  const auto* const named = std::ranges::find(named_colors, lower_case(text), &NamedColor::name);
  if (named != named_colors.end()) return named->color;
  const bool is_hex = text.size() == 7 && text.front() == '#';
  const auto words = is_hex ? std::vector{text.substr(1, 2), text.substr(3, 2), text.substr(5)} : split(text, ',');
  std::array<uint8_t, 3> color{};
  if (words.size() != color.size()) return std::nullopt;
  for (size_t i = 0; i < color.size(); ++i) {
    const std::string_view word = trimmed(words[i]);
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), color.at(i), is_hex ? 16 : 10);
    if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  }
  return color;
}

std::string color_text(const std::array<uint8_t, 3>& color) {
  const auto* const named = std::ranges::find(named_colors, color, &NamedColor::color);
  return named != named_colors.end() ? std::string(named->name) : fmt::format("#{:02x}", fmt::join(color, ""));
}

}  // namespace pixstat::inline options
