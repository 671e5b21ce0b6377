#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pixstat::inline base {

struct Cgroup {
  std::string folder;
  bool is_version_2 = false;
};

/// The cgroups (v1 or v2) that `membership` lists for a controller such as "cpu", and their parents. `membership` is a
/// file like /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup.
std::vector<Cgroup> cgroups_of(std::string_view controller, const std::string& membership = "/proc/self/cgroup",
                               const std::string& mount = "/sys/fs/cgroup");

}  // namespace pixstat::inline base
