#pragma once

#include <re2/re2.h>

#include <algorithm>
#include <string>
#include <string_view>

/// Code and prose as people save them, made ready for patterns.
namespace pixstat::inline release {

/// How far a pattern looks, so that the work stays linear in a file's size.
inline constexpr size_t window_bytes = 512;

/// Takes a match off the start of `text`.
template <class... Groups>
bool take_match(std::string_view& text, const RE2& pattern, Groups*... groups) {
  const size_t size = std::min(text.size(), window_bytes);
  re2::StringPiece rest(text.data(), size);
  if (!RE2::Consume(&rest, pattern, groups...)) return false;
  text.remove_prefix(size - rest.size());
  return true;
}

/// With line feeds, and with plain spaces and minus signs. Throws BadFile.
std::string with_plain_characters(std::string text);

/// Comments and docstrings become spaces, so that lines keep their numbers.
void blank_comments(std::string& code);

/// The window that ends at `at`.
std::string_view text_before(std::string_view text, size_t at);

/// In YAML, the key of the nearest line above that is indented less than `at`. Empty if there is none.
std::string parent_key(std::string_view text, size_t at);

}  // namespace pixstat::inline release
