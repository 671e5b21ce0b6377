#include "core/base/address.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "core/base/text.hpp"

namespace pixstat::inline base {
namespace {

/// 0 if it has none. One letter is a drive.
size_t scheme_size(std::string_view text) {
  const auto is_in_scheme = [](unsigned char c) { return std::isalnum(c) != 0 || c == '+' || c == '-'; };
  const auto size = static_cast<size_t>(std::ranges::find_if_not(text, is_in_scheme) - text.begin());
  return size > 1 && text.substr(size).starts_with("://") ? size : 0;
}

}  // namespace

bool is_address(std::string_view text) {
  return scheme_size(text) > 0;
}

std::string scheme_of(std::string_view text) {
  return lower_case(text.substr(0, scheme_size(text)));
}

bool is_s3(std::string_view text) {
  return scheme_of(text) == "s3";
}

bool is_web(std::string_view text) {
  const std::string scheme = scheme_of(text);
  return scheme == "https" || scheme == "http";
}

bool is_hub(std::string_view text) {
  return scheme_of(text) == "hf";
}

std::string shown_address(std::string_view text) {
  if (!is_address(text)) return std::string(text);
  std::string_view rest = text.substr(scheme_size(text) + 3);
  if (!is_s3(text) && !is_hub(text)) {
    rest = rest.substr(0, rest.find_first_of("?#"));
    rest.remove_prefix(rest.substr(0, rest.find('/')).rfind('@') + 1);
  }
  return scheme_of(text).append("://").append(rest);
}

std::string without_secrets(std::string text) {
  if (text.find("://") == std::string::npos) return text;
  static const RE2 user(R"((://)[^/\s]*@)", RE2::Latin1);
  // The quote or the comma that ends a value in YAML stays.
  static const RE2 query(R"((://[^?\n]*\?)[^\s"}]*[^\s"}',\]])", RE2::Latin1);
  RE2::GlobalReplace(&text, user, R"(\1...@)");
  RE2::GlobalReplace(&text, query, R"(\1...)");
  return text;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<uint8_t>(text[i]);
    const char* const digits = text.data() + i + 1;
    const bool is_escape =
        text[i] == '%' && i + 2 < text.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    decoded += is_escape ? static_cast<char>(byte) : text[i];
    if (is_escape) i += 2;
  }
  return decoded;
}

std::string with_plain_names(std::string_view label) {
  return is_web(label) ? percent_decoded(label) : std::string(label);
}

}  // namespace pixstat::inline base
