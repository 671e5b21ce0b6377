#pragma once

#include <vector>

#include "core/image/unit.hpp"

namespace pixstat::inline accumulate {

/// A byte for each pixel, 1 where it counts and otherwise 0. It is upright, and has a raster for each slice.
using Mask = std::vector<Raster>;

/// Which stored values let a pixel count. A palette's index is taken as it is, and alpha is not looked at.
struct MaskRule {
  bool takes_negative = true;
  /// Applies to masks of one channel.
  std::optional<double> ignored;
  bool heeds_exif = false;
};

struct DecodedMask {
  Mask mask;
  /// Some pixel has the rule's ignored value.
  bool has_ignored = false;
};

/// A writer that scales labels to fill an integer type misses their values by up to half a step. This finds them again.
double rescaled_label(double stored, Rescale rescale, SampleType type);

/// Memory is asked of `host`. Throws BadImage.
DecodedMask decode_mask(Unit& unit, const MaskRule& rule, PixelSink& host);

}  // namespace pixstat::inline accumulate
