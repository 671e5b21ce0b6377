#include "server/api/roots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "core/base/json.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/fs/hub_client.hpp"
#include "core/fs/location.hpp"
#include "core/fs/s3_settings.hpp"

namespace pixstat::inline api {

namespace {

namespace fs = std::filesystem;

/// Returns the root's default name and its location.
std::pair<std::string, std::string> find_root(const std::string& folder) {
  if (is_address(folder)) {
    const Source root = source_at(folder);
    // Report configuration errors at startup.
    if (is_s3(folder)) S3Settings::from_environment();
    if (is_hub(folder)) HubClient();
    const std::string location = normal_location(root.location);
    return {is_hub(folder) && HubPlace(location).path.empty() ? std::string(name_in(HubPlace(location).repository))
                                                              : plain_name(root),
            location};
  }
  std::error_code error;
  if (!fs::is_directory(folder, error))
    throw Error(Failure::usage, fmt::format("the root {} is not a folder", printable(folder)));
  // Use the name as it was typed, not the name of a symbolic link's target.
  return {(fs::absolute(folder) / "").lexically_normal().parent_path().filename(), fs::canonical(folder)};
}

/// What JSON has in place of each byte of a name that is not UTF-8.
constexpr std::string_view replacement_character = "\uFFFD";

/// The entry of `folder` that JSON shows as `name`.
std::string name_on_disk(const std::string& folder, std::string_view name, const std::string& dataset) {
  std::vector<std::string> found;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    if (std::string own = entry->path().filename(); as_utf8(own) == name) found.push_back(std::move(own));
  }
  if (found.size() > 1) {
    throw Error(Failure::usage,
                fmt::format("{} stands for several names that are not UTF-8; rename them on the server", dataset));
  }
  return found.empty() ? std::string(name) : found.front();
}

}  // namespace

Roots::Roots(const std::vector<std::string>& arguments) {
  for (const std::string& argument : arguments) {
    std::error_code error;
    const size_t equals =
        is_address(argument) || fs::is_directory(argument, error) ? std::string::npos : argument.find('=');
    const std::string folder = argument.substr(equals + 1);
    const auto [own_name, location] = find_root(folder);
    const std::string name = equals == std::string::npos ? own_name : argument.substr(0, equals);
    if (name.empty() || name == "." || name == ".." || name.find('/') != std::string::npos) {
      throw Error(Failure::usage, fmt::format("the root {} needs a plain name, as in --root NAME=DIR",
                                              printable(shown_address(folder))));
    }
    if (!folders_.emplace(name, location).second) {
      throw Error(Failure::usage,
                  fmt::format("two roots are called {}; rename one with --root NAME=DIR", printable(name)));
    }
  }
}

Source Roots::locate(const std::string& dataset) const {
  const std::string shown = printable(shown_address(dataset).substr(0, 200));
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
  std::string location = root->second;
  for (const std::string_view name : std::span(parts).subspan(1)) {
    const bool may_differ = name.find(replacement_character) != std::string_view::npos && !is_address(location);
    if (may_differ) allowed_roots().check(location, dataset);
    location += '/' + (may_differ ? name_on_disk(location, name, shown) : std::string(name));
  }
  return {dataset, std::move(location)};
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

}  // namespace pixstat::inline api
