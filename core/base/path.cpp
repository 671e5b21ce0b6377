#include "core/base/path.hpp"

#include <filesystem>

#include "core/base/text.hpp"

namespace pixstat {

bool has_extension(std::string_view path, std::string_view extensions) {
  const std::string extension = lower_case(extension_of(path));
  if (extension.empty()) return false;
  for (size_t at = 0; (at = extensions.find(extension, at)) != std::string_view::npos;) {
    at += extension.size();
    if (at == extensions.size() || extensions[at] == ' ') return true;
  }
  return false;
}

std::string normal_path(std::string_view path) {
  const bool normal = path.find("./") == std::string_view::npos && path.find("//") == std::string_view::npos;
  return normal ? std::string(path) : std::filesystem::path(path).lexically_normal().string();
}

std::string glob_escaped(std::string_view path) {
  std::string glob;
  for (const char c : path) {
    if (c == '*' || c == '?' || c == '[' || c == '\\') glob += '\\';
    glob += c;
  }
  return glob;
}

}  // namespace pixstat
