#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pixstat::inline base {

/// 1234567 as "1,234,567".
std::string with_commas(uint64_t number);
/// "1 image", "2,000 images", "3 images without a label".
std::string count_of(uint64_t number, std::string_view noun);
/// "a, b, c", cut short with "and 4 more".
std::string list_of(const std::vector<std::string>& words, size_t most = 12);

/// Shows control characters as \xNN, so that a file's name cannot drive a terminal or forge a line.
std::string printable(std::string_view text);
/// Printable, and in single quotes. For a path or a name that could be read as a word of the sentence.
std::string in_quotes(std::string_view text);
/// As `list_of`, with each in quotes.
std::string quoted_list(std::vector<std::string> words, size_t most);
/// One word of a POSIX shell command.
std::string shell_quoted(std::string_view word);

std::string lower_case(std::string_view text);
std::string upper_case(std::string_view text);
std::string_view trimmed(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
/// Whether the word is one of these, which have spaces between them.
bool is_among(std::string_view word, std::string_view words);

/// The candidate that `word` is most likely a typo for.
std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& candidates);

/// "there is no target 'kersa'; did you mean keras?", or else all the names.
std::string no_such(std::string_view noun, std::string_view name, const std::vector<std::string>& names);

/// The whole of `text` as a decimal number.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  T value{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

}  // namespace pixstat::inline base
