#pragma once

#include "core/scan/pass.hpp"

namespace pixstat::inline scanning {

/// The tally of all that is in a top-level container, from the cache or from a pipeline of its own. Throws Error.
std::unique_ptr<DatasetTally> scan_container(Item& container, Pass& pass);

}  // namespace pixstat::inline scanning
