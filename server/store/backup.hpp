#pragma once

#include <stop_token>

#include "core/base/file.hpp"
#include "server/store/store.hpp"

namespace pixstat::inline storing {

/// A consistent copy of the store, in a file that has no name. The store stays usable meanwhile, and the copy has all
/// that was written before this returns. Throws Error.
File back_up(Store& store, const std::stop_token& stop);

}  // namespace pixstat::inline storing
