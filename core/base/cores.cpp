#include "core/base/cores.hpp"

#include <oneapi/tbb/info.h>

#include <algorithm>
#include <fstream>

#include "core/base/cgroups.hpp"
#include "core/base/limits.hpp"

namespace pixstat::inline base {
namespace {

std::optional<unsigned> quota_in(const std::string& folder, bool version_2) {
  int64_t quota_us = 0;  // No quota reads as 0 ("max") in v2, and as -1 in v1.
  int64_t period_us = 0;
  if (version_2) {
    std::ifstream(folder + "/cpu.max") >> quota_us >> period_us;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota_us;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period_us;
  }
  if (quota_us <= 0 || period_us <= 0) return std::nullopt;
  return static_cast<unsigned>((quota_us + period_us - 1) / period_us);
}

}  // namespace

std::optional<unsigned> cgroup_cores(const std::string& membership, const std::string& mount) {
  std::optional<unsigned> tightest;
  for (const Cgroup& group : cgroups_of("cpu", membership, mount)) {
    const auto quota = quota_in(group.folder, group.is_version_2);
    if (quota && (!tightest || *quota < *tightest)) tightest = quota;
  }
  return tightest;
}

unsigned usable_cores() {
  // oneTBB 2021.8 heeds the affinity mask but not the quota.
  const auto allowed = static_cast<unsigned>(tbb::info::default_concurrency());
  return std::min(allowed, cgroup_cores("/proc/self/cgroup", "/sys/fs/cgroup").value_or(limits::threads));
}

}  // namespace pixstat::inline base
