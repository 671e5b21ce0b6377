#pragma once

#include <string>
#include <vector>

#include "pixstat/allowed_roots.hpp"

namespace pixstat {

/// If the last of these files is not in the page cache, asks the kernel to fetch them all. A worker reads one file at a
/// time, which leaves a disk mostly idle. It is only a hint, and never fails.
void read_ahead_if_cold(const std::vector<const std::string*>& locations, const AllowedRoots& roots);

}  // namespace pixstat
