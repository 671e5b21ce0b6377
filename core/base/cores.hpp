#pragma once

#include <optional>
#include <string>

namespace pixstat::inline base {

/// The cores that this process may really use: those of its affinity mask, within its cgroup's quota.
unsigned usable_cores();

/// The tightest CPU quota, rounded up to cores, of the cgroups that `cgroups_of` finds with these.
std::optional<unsigned> cgroup_cores(const std::string& membership, const std::string& mount);

}  // namespace pixstat::inline base
