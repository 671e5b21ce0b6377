#include "core/base/path.hpp"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "core/base/address.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline base {

bool has_extension(std::string_view path, std::string_view extensions) {
  // This runs a dozen times for each file, so it does not look at more of the name than it must.
  const auto dot = std::find_if(path.rbegin(), path.rend(), [](char c) { return c == '.' || c == '/'; });
  if (dot == path.rend() || *dot == '/') return false;
  // Without the dot, at each of which a search would stop.
  const std::string letters = lower_case({dot.base(), path.end()});
  for (size_t at = 1; (at = extensions.find(letters, at)) != std::string_view::npos; ++at) {
    const size_t end = at + letters.size();
    if (extensions[at - 1] == '.' && (end == extensions.size() || extensions[end] == ' ')) return true;
  }
  return false;
}

std::string_view without_compression(std::string_view path) {
  return has_extension(path, ".gz .bz2 .xz .zst .zstd") ? without_extension(path) : path;
}

std::string normal_path(std::string_view path) {
  // Most archives have this before every name.
  if (path.size() > 2 && path.starts_with("./") && path[2] != '/' && path[2] != '.') path.remove_prefix(2);
  const bool normal = path.find("./") == std::string_view::npos && path.find("//") == std::string_view::npos;
  return normal ? std::string(path) : std::filesystem::path(path).lexically_normal().string();
}

std::vector<std::string> distinct_names(const std::vector<std::string>& paths) {
  const auto endings_of = [](std::string_view path) {
    std::vector<std::string_view> endings{name_in(path)};
    for (std::string_view rest = folder_of(path); !rest.empty(); rest = folder_of(rest)) {
      endings.push_back(path.substr(rest.size() - name_in(rest).size()));
    }
    return endings;
  };
  std::vector<std::string> names;
  names.reserve(paths.size());
  for (const std::string& path : paths) names.emplace_back(folder_of(normal_path(with_plain_names(path) + '/')));
  const std::set<std::string> distinct(names.begin(), names.end());
  std::map<std::string_view, size_t> uses;
  for (const std::string& path : distinct) {
    for (const std::string_view ending : endings_of(path)) ++uses[ending];
  }
  for (std::string& name : names) {
    const std::vector<std::string_view> endings = endings_of(name);
    name = std::string(
        *std::find_if(endings.begin(), endings.end() - 1, [&](auto ending) { return uses.at(ending) == 1; }));
  }
  return names;
}

std::string glob_escaped(std::string_view path) {
  std::string glob;
  for (const char c : path) {
    if (c == '*' || c == '?' || c == '[' || c == '\\') glob += '\\';
    glob += c;
  }
  return glob;
}

}  // namespace pixstat::inline base
