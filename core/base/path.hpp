#pragma once

#include <string>
#include <string_view>
#include <vector>

/// Paths within a source, as plain text: std::filesystem::path allocates too much for a million small files.
namespace pixstat::inline base {

inline std::string_view name_in(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

/// Empty for a path with no folder.
inline std::string_view folder_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

/// With its dot, or empty.
inline std::string_view extension_of(std::string_view path) {
  const std::string_view name = name_in(path);
  const size_t dot = name.rfind('.');
  return dot == std::string_view::npos ? std::string_view() : name.substr(dot);
}

inline std::string_view without_extension(std::string_view path) {
  return path.substr(0, path.size() - extension_of(path).size());
}

/// "a.tar" for "a.tar.gz".
std::string_view without_compression(std::string_view path);

/// Either part may be empty.
inline std::string join_path(std::string_view folder, std::string_view name) {
  std::string path;
  path.reserve(folder.size() + 1 + name.size());
  path += folder;
  if (!folder.empty() && !name.empty() && !folder.ends_with('/')) path += '/';
  path += name;
  return path;
}

/// Whether `path` is `folder` or lies below it.
inline bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) &&
         (folder.empty() || folder.ends_with('/') || path.size() == folder.size() || path[folder.size()] == '/');
}

/// Whether the path ends in one of `extensions`, which are in lower case and written ".a .b". Case is ignored.
bool has_extension(std::string_view path, std::string_view extensions);

/// Without "./", "a/../" and doubled slashes.
std::string normal_path(std::string_view path);

/// Each one's last name, and where that is another's too, as many of its folders as tell them apart.
std::vector<std::string> distinct_names(const std::vector<std::string>& paths);

/// A glob that matches exactly this text.
std::string glob_escaped(std::string_view path);

}  // namespace pixstat::inline base
