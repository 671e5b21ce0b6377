#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace pixstat::inline accumulate {

inline constexpr size_t grid_side = 16;
/// The brightness of an image that is shrunk to 16 x 16, row by row and in any unit.
using BrightnessGrid = std::array<std::array<double, grid_side>, grid_side>;

/// The signs of the 128 lowest frequencies of its DCT. Zero for an image with too few features to be told from others.
std::array<uint64_t, 2> perceptual_hash(const BrightnessGrid& grid);

}  // namespace pixstat::inline accumulate
