#pragma once

#include "core/scan/examine.hpp"

namespace pixstat {

/// Tallies all that is in a TopContainer. Throws Error if it cannot be read to its end.
std::unique_ptr<Tally> scan_container(const Item& container, ScanContext& context);

}  // namespace pixstat
