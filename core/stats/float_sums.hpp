#pragma once

#include <optional>
#include <span>

#include "core/stats/moments.hpp"

namespace pixstat::inline stats {

/// Adds whole pixels to `channels`, one for each sample of a pixel, leaving out NaN, infinities and `nodata`.
/// T is Half, float or double.
template <class T>
void add_floats(std::span<const T> samples, std::optional<double> nodata, std::span<ChannelStats> channels);

}  // namespace pixstat::inline stats
