#pragma once

// The name of <pixstat/scan.hpp> in release 0.1.
#include "../../scan.hpp"

namespace pixstat {

using Fence = AllowedRoots;

}  // namespace pixstat
