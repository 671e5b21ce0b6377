#pragma once

#include "core/scan/context.hpp"
#include "core/scan/outcome.hpp"

namespace pixstat {

/// A worker's job: reads, decodes and sums an item, and frees its bytes. Throws Error where the scan cannot go on.
Outcome examine(Item& item, ScanContext& context);

}  // namespace pixstat
