#include "core/release/source_text.hpp"

#include <span>

#include "core/base/text.hpp"
#include "core/export/bad_file.hpp"

namespace pixstat::inline release {

std::string with_plain_characters(std::string text) {
  if (text.find('\0') != std::string::npos) throw BadFile("holds NUL bytes, as UTF-16 does; save it as UTF-8");
  RE2::GlobalReplace(&text, "\r\n?", "\n");
  RE2::GlobalReplace(&text, "\u00A0", " ");
  RE2::GlobalReplace(&text, "\u2212", "-");
  return text;
}

void blank_comments(std::string& code) {
  static const RE2 string_or_comment(R"re(("""(?s:.*?)"""|'{3}(?s:.*?)'{3}|#[^\n]*)|"[^"\n]*"|'[^'\n]*')re",
                                     RE2::Latin1);
  re2::StringPiece rest(code);
  for (re2::StringPiece comment; RE2::FindAndConsume(&rest, string_or_comment, &comment);) {
    if (comment.empty()) continue;
    const std::span blanked =
        std::span(code).subspan(static_cast<size_t>(comment.data() - code.data()), comment.size());
    std::ranges::replace_if(
        blanked, [](char c) { return c != '\n'; }, ' ');
  }
}

std::string_view text_before(std::string_view text, size_t at) {
  return text.substr(at - std::min(at, window_bytes), std::min(at, window_bytes));
}

std::string parent_key(std::string_view text, size_t at) {
  std::vector<std::string_view> lines = split(text_before(text, at), '\n');
  const size_t indent = lines.back().size();
  for (lines.pop_back(); !lines.empty(); lines.pop_back()) {
    if (lines.back().find_first_not_of(" -") < indent) return std::string(split(lines.back(), ':').front());
  }
  return "";
}

}  // namespace pixstat::inline release
