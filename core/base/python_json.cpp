#include "core/base/python_json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/fingerprint.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline base {
namespace {

/// The end of the first token: a string, a word or a punctuation mark.
size_t token_length(std::string_view text) {
  if (!text.starts_with('"')) return std::clamp<size_t>(text.find_first_of("\"[]{},: \t\r\n"), 1, text.size());
  size_t end = 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

bool is_not_finite(std::string_view word) {
  return word == "NaN" || word == "Infinity" || word == "-Infinity";
}

bool is_beyond_json(std::string_view word) {
  constexpr size_t max_exact_digits = 18;
  if (word.starts_with('-')) word.remove_prefix(1);
  return is_not_finite(word) ||
         (word.size() > max_exact_digits && word.find_first_not_of("0123456789") == std::string_view::npos);
}

/// Makes a string of each token that `is_chosen` picks. `opening` is its quote, and any prefix.
std::string with_quoted(std::string_view text, bool (*is_chosen)(std::string_view), std::string_view opening) {
  std::string plain;
  while (!text.empty()) {
    const std::string_view token = text.substr(0, token_length(text));
    is_chosen(token) ? plain.append(opening).append(token).append("\"") : plain.append(token);
    text.remove_prefix(token.size());
  }
  return plain;
}

/// As many spaces as the first indented line has.
int indent_of(std::string_view text) {
  const size_t line = text.find("\n ");
  return line == std::string_view::npos
             ? 2
             : static_cast<int>(std::min<size_t>(text.find_first_not_of(' ', line + 1) - line - 1, 8));
}

}  // namespace

std::string with_quoted_nans(std::string_view text) {
  return with_quoted(text, is_not_finite, "\"");
}

PythonJson::PythonJson(std::string_view text)
    : opening_('"' + Fingerprint::of(as_bytes(text)).text()), plain_(with_quoted(text, is_beyond_json, opening_)) {}

std::string PythonJson::restored(std::string_view json) const {
  std::string text;
  while (!json.empty()) {
    const std::string_view token = json.substr(0, token_length(json));
    text += token.starts_with(opening_) ? token.substr(opening_.size(), token.size() - opening_.size() - 1) : token;
    json.remove_prefix(token.size());
  }
  return text;
}

Json parse_config(std::string_view text, const std::string& path) {
  Json json =
      parse_json(PythonJson(text).plain(), printable(path), Failure::data, {.depth = 200, .keys = limits::config_keys});
  if (!json.is_object()) throw Error(Failure::data, printable(path) + " is not a JSON object");
  return json;
}

std::string config_text(const Json& json, std::string_view original) {
  return PythonJson(original).restored(json.dump(indent_of(original))) + '\n';
}

}  // namespace pixstat::inline base
