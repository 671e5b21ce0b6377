#pragma once

#include <string>

namespace pixstat {

/// Changes when pixstat-hdf5 does, for the cache.
std::string hdf5_id();

}  // namespace pixstat
