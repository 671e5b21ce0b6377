#pragma once

#include "core/layout/roles.hpp"

namespace pixstat::inline layout {

/// Sets the channels of `layout`, or adds a warning where files look like channels and cannot be joined. `by_token`
/// holds the series that are counted.
void decide_channels(const std::map<std::string, SeriesEvidence>& by_token, const LayoutHints& hints,
                     DatasetLayout& layout);

}  // namespace pixstat::inline layout
