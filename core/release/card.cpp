#include "core/release/card.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/export/bad_file.hpp"
#include "core/export/writers.hpp"

namespace pixstat {
namespace {

constexpr std::string_view begin_mark = "<!-- pixstat:begin -->";
constexpr std::string_view end_mark = "<!-- pixstat:end -->";

/// A model's input may have any name.
std::string as_code_span(std::string name) {
  const auto is_odd = [](unsigned char c) {
    return std::isalnum(c) == 0 && std::string_view("_-.:").find(static_cast<char>(c)) == std::string_view::npos;
  };
  std::ranges::replace_if(name, is_odd, '_');
  return '`' + name + '`';
}

std::string card_section(std::span<const Normalization> inputs) {
  std::string text = fmt::format("{}\n## Normalization\n", begin_mark);
  for (const Normalization& input : inputs) {
    if (!input.input.empty()) text += fmt::format("\n### Input {}\n", as_code_span(input.input));
    // A record from elsewhere may hold any text.
    std::string feed = input.feed;
    std::erase_if(feed, [](unsigned char c) { return c < ' ' || c == '<' || c == '>' || c == '`'; });
    const std::string values = input.scale == 1 ? "as stored" : fmt::format("divided by {}", input.scale);
    text += fmt::format("\n{}\n\nThe numbers are for {} values {}.\n\n{}\n{}\n", feed, name_of(input.dtype), values,
                        markdown_table(input), markdown_origin(input));
  }
  return text += end_mark;
}

}  // namespace

std::optional<std::pair<size_t, size_t>> find_card_section(std::string_view card) {
  const size_t begin = card.find(begin_mark);
  const size_t end = card.find(end_mark, begin);
  if (end == std::string_view::npos) return std::nullopt;
  return std::pair(begin, end + end_mark.size());
}

std::string with_card_section(std::string card, std::span<const Normalization> inputs) {
  if (card.find('\0') != std::string::npos) throw BadFile("holds NUL bytes, as UTF-16 does; save it as UTF-8");
  const std::string_view line_end = card.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  std::string section;
  for (const char c : card_section(inputs)) c == '\n' ? section += line_end : section += c;

  const auto place = find_card_section(card);
  const auto is_stray = [&](std::string_view mark, size_t own) {
    return card.find(mark) != own || card.rfind(mark) != own;
  };
  if (is_stray(begin_mark, place ? place->first : std::string::npos) ||
      is_stray(end_mark, place ? place->second - end_mark.size() : std::string::npos))
    throw BadFile(fmt::format("must have {} and then {} once each, or neither", begin_mark, end_mark));
  if (place) return card.replace(place->first, place->second - place->first, section);
  if (!card.empty() && !card.ends_with('\n')) card += line_end;
  if (!card.empty()) card += line_end;
  return card.append(section).append(line_end);
}

}  // namespace pixstat
