#include "core/base/cgroups.hpp"

#include <algorithm>
#include <fstream>

#include "core/base/path.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline base {

std::vector<Cgroup> cgroups_of(std::string_view controller, const std::string& membership, const std::string& mount) {
  std::vector<Cgroup> groups;
  std::ifstream lines(membership);
  for (std::string id, controllers, group;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, group);) {
    if (!controllers.empty() && std::ranges::count(split(controllers, ','), controller) == 0) continue;
    // A container may be told its group's full path while it has only that group mounted, at the top.
    for (std::string_view level = group;; level = folder_of(level)) {
      groups.push_back({join_path(mount, controllers) + std::string(level), controllers.empty()});
      if (level.empty()) break;
    }
  }
  return groups;
}

}  // namespace pixstat::inline base
