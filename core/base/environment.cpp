#include "core/base/environment.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline base {

std::string variable(std::initializer_list<const char*> names) {
  for (const char* const name : names) {
    const char* const value = std::getenv(name);
    std::string text(trimmed(value != nullptr ? value : ""));
    if (printable(text) != text) throw Error(Failure::usage, fmt::format("{} contains a control character", name));
    if (!text.empty()) return text;
  }
  return "";
}

std::string expanded_path(std::string_view path) {
  const RE2 next_variable(R"(([^$]*)(\$(?:(\w+)|\{(\w+)\})))");
  re2::StringPiece rest(path.data(), path.size());
  std::string expanded;
  for (std::string before, whole, bare, braced; RE2::Consume(&rest, next_variable, &before, &whole, &bare, &braced);) {
    const char* const value = std::getenv((bare + braced).c_str());
    expanded.append(before).append(value != nullptr ? value : whole.c_str());
  }
  expanded.append(rest.data(), rest.size());
  return expanded.starts_with("~/") ? variable({"HOME"}) + expanded.substr(1) : expanded;
}

}  // namespace pixstat::inline base
