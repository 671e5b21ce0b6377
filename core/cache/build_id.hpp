#pragma once

#include <string>

namespace pixstat::inline cache {

/// The linker's IDs of this program and of the libraries that it had loaded at the first call. Unlike version numbers,
/// they change with every patch.
const std::string& build_ids();

}  // namespace pixstat::inline cache
