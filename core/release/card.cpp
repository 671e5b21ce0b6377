#include "core/release/card.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/export/bad_file.hpp"
#include "core/export/values.hpp"
#include "core/export/writers.hpp"

namespace pixstat::inline release {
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
    text += fmt::format("\n{}\n\n{}{}.\n\n{}\n{}\n", feed, card_units_line, describe_input(input, input.scale),
                        markdown_table(input), markdown_origin(input));
  }
  return text += end_mark;
}

/// A card may also speak of the marks.
std::vector<size_t> lines_with_mark(std::string_view card, std::string_view mark) {
  std::vector<size_t> places;
  for (const std::string_view line : split(card, '\n')) {
    const std::string_view text = trimmed(without_byte_order_mark(line));
    if (text == mark) places.push_back(static_cast<size_t>(text.data() - card.data()));
  }
  return places;
}

}  // namespace

std::optional<std::pair<size_t, size_t>> find_card_section(std::string_view card) {
  const std::vector<size_t> begins = lines_with_mark(card, begin_mark);
  const std::vector<size_t> ends = lines_with_mark(card, end_mark);
  if (begins.empty() || ends.empty() || ends.front() < begins.front()) return std::nullopt;
  return std::pair(begins.front(), ends.front() + end_mark.size());
}

std::string with_card_section(std::string card, std::span<const Normalization> inputs) {
  if (card.find('\0') != std::string::npos) throw BadFile("holds NUL bytes, as UTF-16 does; save it as UTF-8");
  const std::string_view line_end = card.find("\r\n") == std::string::npos ? "\n" : "\r\n";
  std::string section;
  for (const char c : card_section(inputs)) c == '\n' ? section += line_end : section += c;

  const auto place = find_card_section(card);
  if (lines_with_mark(card, begin_mark).size() + lines_with_mark(card, end_mark).size() != (place ? 2 : 0))
    throw BadFile(fmt::format("must have {} and then {} once each, or neither", begin_mark, end_mark));
  if (place) return card.replace(place->first, place->second - place->first, section);
  if (!card.empty() && !card.ends_with('\n')) card += line_end;
  if (!card.empty()) card += line_end;
  return card.append(section).append(line_end);
}

}  // namespace pixstat::inline release
