#pragma once

#include "core/document/tally.hpp"

/// What a scan adds to its Progress.
namespace pixstat::inline scanning {

UnitCounts decoded_units(const UnitStats& unit);
UnitCounts decoded_units(const DatasetTally& tally);

}  // namespace pixstat::inline scanning
