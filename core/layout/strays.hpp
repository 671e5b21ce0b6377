#pragma once

#include "core/layout/evidence.hpp"
#include "pixstat/document.hpp"

namespace pixstat::inline layout {

/// Names the clips that were left out among images, or the images among clips, and says how to count them instead.
/// With `has_includes`, a further --include would only add to the selection.
Warning stray_clips_warning(const SeriesEvidence& clips, const SeriesEvidence& images, bool has_includes);
Warning stray_images_warning(const SeriesEvidence& images, const SeriesEvidence& clips);

}  // namespace pixstat::inline layout
