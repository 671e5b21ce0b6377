#pragma once

#include <string>
#include <vector>

#include "core/storage/byte_source.hpp"

namespace pixstat {

/// Changes when pixstat-hdf5 does, for the cache.
std::string hdf5_id();

/// The values of a small dataset that is stored in one piece, and none of any other. Throws BadImage.
std::vector<double> read_hdf5_numbers(const ByteSource& file, const std::string& path);

}  // namespace pixstat
