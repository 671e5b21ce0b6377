#pragma once

#include "core/dataset/container.hpp"
#include "core/scan/outcome.hpp"
#include "core/scan/pass.hpp"

namespace pixstat::inline scanning {

/// Examines the feed's items side by side, in the current arena, and hands their outcomes to `merge` one at a time and
/// in the feed's order. Errors of the feed and of the workers come as outcomes too; what `merge` throws ends the run.
/// `container` is the one that the feed reads, or null.
void run_pipeline(Feed& feed, const Container* container, Pass& pass, HeldHistograms& histograms,
                  const std::function<void(const Item&, const Outcome&)>& merge);

}  // namespace pixstat::inline scanning
