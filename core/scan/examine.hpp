#pragma once

#include <exception>
#include <memory>
#include <variant>

#include "core/document/tally.hpp"
#include "core/scan/context.hpp"
#include "core/source/item.hpp"

namespace pixstat {

/// What came of one item. A container's is the tally of all that is in it; an exception ends the scan.
using Outcome =
    std::variant<Skipped, ImageStats, Rejected, Question, Unsampled, std::unique_ptr<Tally>, std::exception_ptr>;

/// A worker's job: reads, decodes and sums an item, and frees its bytes. Throws Error where the scan cannot go on.
Outcome examine(Item& item, ScanContext& context);

/// Throws for a Question or an exception.
void record(const Item& item, const Outcome& outcome, const Options& options, Tally& tally);

}  // namespace pixstat
