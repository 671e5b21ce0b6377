#pragma once

#include <functional>

#include "core/scan/examine.hpp"

namespace pixstat {

/// Examines the feed's items side by side, in the current arena, and hands their outcomes to `merge` one at a time and
/// in the feed's order. Errors of the feed and of the workers come as outcomes too; what `merge` throws ends the run.
void run_pipeline(Feed& feed, ScanContext& context, const std::function<void(const Item&, const Outcome&)>& merge);

}  // namespace pixstat
