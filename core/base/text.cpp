#include "core/base/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace pixstat::inline base {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string with_commas(uint64_t number) {
  return fmt::format("{}", fmt::group_digits(number));
}

std::string count_of(uint64_t number, std::string_view noun) {
  size_t end = noun.size();
  for (const std::string_view after_noun : {" (", " of ", " with ", " without ", " whose "})
    end = std::min(end, noun.find(after_noun));
  return fmt::format("{} {}{}{}", with_commas(number), noun.substr(0, end), number == 1 ? "" : "s", noun.substr(end));
}

std::string list_of(const std::vector<std::string>& words, size_t most) {
  const size_t shown = std::min(words.size(), most);
  const std::string text = fmt::format("{}", fmt::join(words.data(), words.data() + shown, ", "));
  return shown == words.size() ? text : fmt::format("{} and {} more", text, with_commas(words.size() - shown));
}

std::string printable(std::string_view text) {
  std::string shown;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<uint8_t>(text[i]);
    // U+0080 to U+009F, which some terminals obey too.
    if (byte == 0xC2 && i + 1 < text.size() && (static_cast<uint8_t>(text[i + 1]) & 0xE0) == 0x80) {
      shown += fmt::format("\\xc2\\x{:02x}", static_cast<uint8_t>(text[++i]));
    } else if (byte < 0x20 || byte == 0x7F) {
      shown += fmt::format("\\x{:02x}", byte);
    } else {
      shown += text[i];
    }
  }
  return shown;
}

std::string in_quotes(std::string_view text) {
  return '\'' + printable(text) + '\'';
}

std::string quoted_list(std::vector<std::string> words, size_t most) {
  std::ranges::transform(words, words.begin(), in_quotes);
  return list_of(words, most);
}

std::string shell_quoted(std::string_view word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-./:=,+@").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return std::string(word);
  return fmt::format("'{}'", fmt::join(split(word, '\''), "'\\''"));
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string upper_case(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return upper;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view mark = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    parts.push_back(text.substr(0, end));
  }
  parts.push_back(text);
  return parts;
}

bool is_among(std::string_view word, std::string_view words) {
  return std::ranges::count(split(words, ' '), word) > 0;
}

std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& candidates) {
  std::optional<std::string> best;
  size_t best_distance = 3;
  const std::string typed = lower_case(word);
  for (const std::string& candidate : candidates) {
    const std::string name = lower_case(candidate);
    const size_t distance =
        typed.size() > 2 && name != typed && name.starts_with(typed) ? 1 : edit_distance(typed, name);
    if (distance < std::min(best_distance, word.size())) {
      best = candidate;
      best_distance = distance;
    }
  }
  return best;
}

std::string no_such(std::string_view noun, std::string_view name, const std::vector<std::string>& names) {
  name = name.substr(0, 80);
  const auto meant = nearest(name, names);
  return fmt::format("there is no {} '{}'; {}", noun, printable(name),
                     meant ? "did you mean " + *meant + "?" : "there are " + list_of(names, names.size()));
}

}  // namespace pixstat::inline base
