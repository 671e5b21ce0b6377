#pragma once

#include "core/image/pixels.hpp"

namespace pixstat::inline image {

/// Whether the last sample of some pixel is neither clear nor opaque, nor missing. `nodata` is a stored value.
bool has_graded_alpha(const PixelBlock& block, Kind kind, std::optional<double> nodata);

}  // namespace pixstat::inline image
