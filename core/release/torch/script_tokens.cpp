#include "core/release/torch/script_tokens.hpp"

#include <fmt/format.h>

#include <cctype>
#include <utility>

#include "core/base/text.hpp"

namespace pixstat::inline release {
namespace {

size_t script_token_size(std::string_view text) {
  const auto is_digit = [&](size_t at) {
    return at < text.size() && std::isdigit(static_cast<unsigned char>(text[at])) != 0;
  };
  const auto is_word = [&](size_t at) {
    return std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_';
  };
  size_t size = 1;
  if (text.front() == '"') {
    while (size < text.size() && text[size] != '"') size += text[size] == '\\' ? 2 : 1;
    return std::min(size + 1, text.size());
  }
  if (is_digit(0) || (text.front() == '-' && is_digit(1)))
    return std::min(text.find_first_not_of("0123456789.e+-"), text.size());
  while (is_word(0) && size < text.size() && is_word(size)) ++size;
  return size;
}

/// From the line that begins so, up to the next line that is indented no further.
std::string_view script_block(std::string_view source, const std::string& start, size_t indent) {
  const std::string line = '\n' + std::string(indent, ' ') + start;
  const size_t at = source.starts_with(line.substr(1)) ? 0 : source.find(line);
  if (at == std::string_view::npos) return {};
  size_t end = at + 1;
  while ((end = source.find('\n', end)) != std::string_view::npos &&
         source.substr(end + 1).starts_with(std::string(indent + 1, ' ')))
    ++end;
  return source.substr(at, end - std::min(at, end));
}

}  // namespace

void ScriptTokens::advance() {
  rest_ = trimmed(rest_);
  next_ = rest_.substr(0, rest_.empty() ? 0 : script_token_size(rest_));
  rest_.remove_prefix(next_.size());
}

std::string_view ScriptTokens::take() {
  const std::string_view token = next_;
  advance();
  return token;
}

bool ScriptTokens::accept(std::string_view token) {
  if (next_ != token) return false;
  advance();
  return true;
}

std::optional<ScriptFunction> find_script_function(std::string_view source, std::string_view owner,
                                                   std::string_view name) {
  const size_t indent = owner.empty() ? 0 : 2;
  if (!owner.empty()) source = script_block(source, fmt::format("class {}(", owner), 0);
  const std::string_view block = script_block(source, fmt::format("def {}(", name), indent);
  const size_t open = block.find('(');
  const size_t close = block.find(") -> ");
  if (close == std::string_view::npos || close < open) return std::nullopt;
  ScriptFunction function;
  for (const std::string_view parameter : split(block.substr(open + 1, close - open - 1), '\n'))
    function.parameters.push_back(trimmed(parameter));
  const std::vector<std::string_view> lines = split(block.substr(close), '\n');
  for (size_t i = 1; i < lines.size(); ++i)
    function.body.push_back(lines[i].substr(std::min(indent + 2, lines[i].size())));
  return function;
}

}  // namespace pixstat::inline release
