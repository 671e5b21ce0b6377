#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pixstat::inline layout {

/// A few globs that match the `wanted` paths and spare the `spared` ones, but for a twentieth of each. Empty if there
/// are none. The paths may be a sample, so where they have a marker, every glob contains it.
std::vector<std::string> separating_globs(std::vector<std::string> wanted, const std::vector<std::string>& spared,
                                          bool by_marker);

/// Where a path's last marker is: the path up to the folder that has it, or a glob for the names that have it.
std::string place_of_marker(std::string_view path);

}  // namespace pixstat::inline layout
