#pragma once

#include <array>
#include <cstdint>

namespace pixstat::inline accumulate {

/// What tells copies of an image apart from other images, however they were saved. Zero stands for none.
/// docs/cleaning.md has the method. Documents store these, so it may never change.
struct ImageHashes {
  uint64_t pixels = 0;
  /// Images that look alike differ in few of its bits.
  std::array<uint64_t, 2> perceptual{};

  bool has_perceptual() const { return (perceptual[0] | perceptual[1]) != 0; }
  bool operator==(const ImageHashes&) const = default;
};

}  // namespace pixstat::inline accumulate
