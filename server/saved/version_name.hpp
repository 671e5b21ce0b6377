#pragma once

#include <string>
#include <string_view>

namespace pixstat::inline saved {

/// Stands for the version that was saved last.
inline constexpr std::string_view latest_version = "latest";

/// Where a result is saved. Both parts are safe in a URL, a shell and a metric's label as they are.
struct VersionName {
  std::string name;
  /// Empty for the next number.
  std::string version;

  /// NAME or NAME@VERSION, as a place to save in. Throws Error.
  static VersionName parse(std::string_view text);
  /// NAME@VERSION, or a VERSION of the dataset `name`, as a result to read. Throws Error.
  static VersionName parse_version(std::string_view text, const std::string& name);

  std::string text() const { return version.empty() ? name : name + '@' + version; }
  /// Without the slash in front.
  std::string route() const { return "v1/results/" + (version.empty() ? name : name + '/' + version); }
};

/// Both return their argument, or throw Error.
std::string valid_dataset_name(std::string_view name);
std::string valid_version(std::string_view version);

}  // namespace pixstat::inline saved
