#pragma once

#include <initializer_list>

#include "core/image/pixels.hpp"

namespace pixstat::inline image {

/// Widens `count` samples of `bits` bits, packed from the high bit down, to `type`. A signed type keeps their sign.
void unpack_bits(const uint8_t* packed, size_t count, unsigned bits, SampleType type, uint8_t* samples);

/// Copies one plane of `pixels` samples to its place in `interleaved`.
void interleave_plane(const uint8_t* samples, size_t pixels, size_t plane, const ImageInfo& info, uint8_t* interleaved);

/// Keeps these samples of each pixel, at most four, in this order. It works in place, and updates `info.samples`.
void pick_samples(uint8_t* pixels, ImageInfo& info, std::initializer_list<size_t> picked);

/// An integer type that cannot hold `value` gets 0, and a half gets NaN for anything but 0.
void fill_samples(MutableBytes samples, SampleType type, double value);

/// Levels that spread the stored values 0 to `highest` over 0 to 255, or over 255 to 0.
Levels stretched_levels(unsigned highest, bool inverted = false);

/// Whether each of the first `size` entries is the gray of its own index. Pillow opens such an image as gray.
bool is_gray_ramp(const Palette& palette, size_t size);

}  // namespace pixstat::inline image
