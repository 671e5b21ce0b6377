#include "server/saved/version_name.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline saved {
namespace {

constexpr size_t max_name_length = 100;

std::string valid_part(std::string_view text, std::string_view what) {
  const auto is_alphanumeric = [](char c) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  const auto is_allowed = [&](char c) { return is_alphanumeric(c) || c == '.' || c == '_' || c == '+' || c == '-'; };
  if (!text.empty() && text.size() <= max_name_length && is_alphanumeric(text[0]) &&
      std::ranges::all_of(text, is_allowed))
    return std::string(text);
  throw Error(Failure::usage, fmt::format("'{}' is not a valid {}; use up to {} ASCII letters, digits and the signs "
                                          ". _ + -, and begin with a letter or a digit",
                                          printable(text.substr(0, max_name_length + 1)), what, max_name_length));
}

}  // namespace

std::string valid_dataset_name(std::string_view name) {
  return valid_part(name, "name for a dataset");
}

std::string valid_version(std::string_view version) {
  return valid_part(version, "version");
}

VersionName VersionName::parse(std::string_view text) {
  if (text.find('@') == std::string_view::npos) return {valid_dataset_name(text)};
  VersionName parsed = parse_version(text, "");
  if (parsed.version == latest_version) {
    throw Error(Failure::usage,
                "'latest' always means the version that was saved last; choose another version, or "
                "give none for the next number");
  }
  return parsed;
}

VersionName VersionName::parse_version(std::string_view text, const std::string& name) {
  const size_t at = text.find('@');
  return {at == std::string_view::npos ? name : valid_dataset_name(text.substr(0, at)),
          valid_version(text.substr(at + 1))};
}

}  // namespace pixstat::inline saved
