#pragma once

#include <optional>
#include <span>

#include "core/base/bytes.hpp"
#include "core/image/kind.hpp"

namespace pixstat::inline stats {

/// How many of a channel's values equal the minimum or maximum of their integer type.
struct Clipped {
  uint64_t low = 0;
  uint64_t high = 0;

  bool operator==(const Clipped&) const = default;
};

/// Adds whole pixels to `channels`, which are their first samples. Floats are never clipped.
void count_clipped(Bytes pixels, SampleType type, size_t samples, std::optional<double> nodata,
                   std::span<Clipped> channels);

}  // namespace pixstat::inline stats
