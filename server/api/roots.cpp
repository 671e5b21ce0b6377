#include "server/api/roots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/storage/s3_client.hpp"

namespace pixstat {

namespace {

namespace fs = std::filesystem;

/// Returns the root's default name and its location.
std::pair<std::string, std::string> find_root(std::string folder) {
  if (is_s3(folder)) {
    s3_place(folder, folder);
    S3Settings::from_environment();  // Report configuration errors at startup.
    while (folder.ends_with('/')) folder.pop_back();
    return {std::string(name_in(folder)), folder};
  }
  std::error_code error;
  if (!fs::is_directory(folder, error))
    throw Error(Failure::usage, fmt::format("the root {} is not a folder", printable(folder)));
  // Use the name as it was typed, not the name of a symbolic link's target.
  return {(fs::absolute(folder) / "").lexically_normal().parent_path().filename(), fs::canonical(folder)};
}

}  // namespace

Roots::Roots(const std::vector<std::string>& arguments) {
  for (const std::string& argument : arguments) {
    std::error_code error;
    const size_t equals = is_s3(argument) || fs::is_directory(argument, error) ? std::string::npos : argument.find('=');
    const std::string folder = argument.substr(equals + 1);
    const auto [own_name, location] = find_root(folder);
    const std::string name = equals == std::string::npos ? own_name : argument.substr(0, equals);
    if (name.empty() || name == "." || name == ".." || name.find('/') != std::string::npos) {
      throw Error(Failure::usage,
                  fmt::format("the root {} needs a plain name, as in --root NAME=DIR", printable(folder)));
    }
    if (!folders_.emplace(name, location).second) {
      throw Error(Failure::usage,
                  fmt::format("two roots are called {}; rename one with --root NAME=DIR", printable(name)));
    }
  }
}

Source Roots::locate(const std::string& dataset) const {
  const std::string shown = printable(dataset.substr(0, 200));
  if (dataset.empty() || dataset.find('\0') != std::string::npos) {
    throw Error(Failure::usage, fmt::format("'{}' is not a valid dataset name; write ROOT or ROOT/sub", shown));
  }
  const auto parts = split(dataset, '/');
  if (dataset.starts_with('/') || std::count(parts.begin(), parts.end(), "..") > 0) {
    throw Error(Failure::forbidden,
                fmt::format("{} is outside the server's roots; write ROOT/sub, without '..'", shown));
  }
  const auto root = folders_.find(std::string(parts.front()));
  if (root == folders_.end()) {
    throw Error(Failure::not_found, fmt::format("{} is not in any of the server's roots, which are {}", shown,
                                                printable(list_of(names()))));
  }
  return {dataset, root->second + dataset.substr(root->first.size())};
}

AllowedRoots Roots::allowed_roots() const {
  std::vector<std::string> folders;
  for (const auto& [name, folder] : folders_) folders.push_back(folder);
  return AllowedRoots(std::move(folders));
}

std::vector<std::string> Roots::names() const {
  std::vector<std::string> names;
  for (const auto& [name, folder] : folders_) names.push_back(name);
  return names;
}

}  // namespace pixstat
