#include "core/options/respelling.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/text.hpp"

namespace pixstat::inline options {
namespace {

/// No mistyped value is longer.
constexpr size_t max_respelled_bytes = 200;

bool accepts_value(const OptionSpec& spec, std::string_view value) try {
  Options scratch;
  spec.set(scratch, value);
  return true;
} catch (const std::invalid_argument&) {
  return false;
}

}  // namespace

std::vector<std::string> value_parts(std::string_view value) {
  std::string text = lower_case(value);
  std::ranges::replace_if(
      text, [](char c) { return std::string_view(",;:()[]x*\t").find(c) != std::string_view::npos; }, ' ');
  std::vector<std::string> parts;
  for (const std::string_view part : split(text, ' ')) {
    if (!part.empty()) parts.emplace_back(part);
  }
  return parts;
}

std::optional<std::string> nearest_value(std::string_view value, std::span<const std::string_view> choices) {
  if (value.size() > max_respelled_bytes) return std::nullopt;
  std::vector<std::string> words;
  for (const std::string_view word : split(value, ',')) {
    const auto meant = nearest(trimmed(word), {choices.begin(), choices.end()});
    if (!meant) return std::nullopt;
    words.push_back(*meant);
  }
  const std::string meant = fmt::format("{}", fmt::join(words, ","));
  return meant != value ? std::optional(meant) : std::nullopt;
}

std::vector<Advice> respellings(const OptionSpec& spec, std::string_view value) {
  if (value.size() > max_respelled_bytes) return {};
  std::vector<Advice> advice;
  const auto offer = [&](const std::string& text, std::string note) {
    if (!text.empty() && accepts_value(spec, text))
      advice.push_back({{{std::string(spec.name), text}}, std::move(note)});
  };
  const std::vector<std::string> parts = value_parts(value);
  if (spec.traits.is_size && parts.size() == 2 && parts[0] != parts[1]) {
    offer(parts[1] + 'x' + parts[0], fmt::format("height {} and width {}, as in torchvision", parts[0], parts[1]));
    offer(parts[0] + 'x' + parts[1],
          fmt::format("width {} and height {}, as in Pillow and OpenCV", parts[0], parts[1]));
  } else if (const char separator = spec.traits.is_size ? 'x' : spec.traits.separator; separator != 0) {
    offer(fmt::format("{}", fmt::join(parts, std::string(1, separator))), "");
  }
  if (advice.empty()) offer(nearest_value(value, spec.known_words()).value_or(""), "");
  return advice;
}

}  // namespace pixstat::inline options
