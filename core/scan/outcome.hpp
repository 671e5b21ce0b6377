#pragma once

#include <exception>
#include <memory>
#include <variant>

#include "core/dataset/item.hpp"
#include "core/document/tally.hpp"

namespace pixstat {

/// What came of one item. A container's is the tally of all that is in it; an exception ends the scan.
using Outcome =
    std::variant<Skipped, ImageStats, Rejected, AmbiguousInput, Unsampled, std::unique_ptr<Tally>, std::exception_ptr>;

/// Throws for a AmbiguousInput or an exception.
void record(const Item& item, const Outcome& outcome, const Options& options, Tally& tally);

}  // namespace pixstat
