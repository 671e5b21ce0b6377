#include "core/image/unpack.hpp"

#include <algorithm>
#include <cmath>

namespace pixstat::inline image {
namespace {

template <class T>
void unpack(const uint8_t* packed, size_t count, unsigned bits, T* samples) {
  const uint64_t mask = (uint64_t{1} << bits) - 1;
  const uint64_t sign = std::is_signed_v<T> ? uint64_t{1} << (bits - 1) : 0;
  uint64_t window = 0;
  unsigned held = 0;
  for (size_t i = 0; i < count; ++i) {
    for (; held < bits; held += 8) window = window << 8 | *packed++;
    held -= bits;
    samples[i] = static_cast<T>(((window >> held & mask) ^ sign) - sign);
  }
}

}  // namespace

void unpack_bits(const uint8_t* packed, size_t count, unsigned bits, SampleType type, uint8_t* samples) {
  with_sample_type(type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) unpack(packed, count, bits, reinterpret_cast<T*>(samples));
  });
}

void interleave_plane(const uint8_t* samples, size_t pixels, size_t plane, const ImageInfo& info,
                      uint8_t* interleaved) {
  with_sample_type(info.type, [&, stride = info.samples]<class T>(T) {
    const auto* const from = reinterpret_cast<const T*>(samples);
    T* const to = reinterpret_cast<T*>(interleaved) + plane;
    for (size_t i = 0; i < pixels; ++i) to[i * stride] = from[i];
  });
}

void pick_samples(uint8_t* pixels, ImageInfo& info, std::initializer_list<size_t> picked) {
  with_sample_type(info.type, [&, count = info.width * info.height, stride = info.samples]<class T>(T) {
    const auto* from = reinterpret_cast<const T*>(pixels);
    auto* to = reinterpret_cast<T*>(pixels);
    std::array<T, 4> pixel{};
    for (size_t i = 0; i < count; ++i, from += stride) {
      for (size_t sample = 0; sample < pixel.size(); ++sample) pixel[sample] = from[std::min(sample, stride - 1)];
      for (const size_t sample : picked) *to++ = pixel[sample];
    }
  });
  info.samples = picked.size();
}

void fill_samples(MutableBytes samples, SampleType type, double value) {
  with_sample_type(type, [&]<class T>(T sample) {
    if constexpr (std::is_same_v<T, Half>) {
      if (value != 0) sample.bits = 0x7FFF;
    } else {
      sample = static_cast<T>(as_stored(value, type).value_or(std::is_integral_v<T> ? 0 : value));
    }
    std::fill_n(reinterpret_cast<T*>(samples.data()), samples.size() / sizeof(T), sample);
  });
}

Levels stretched_levels(unsigned highest, bool inverted) {
  Levels levels{};
  for (unsigned stored = 0; stored < levels.size(); ++stored) {
    // Ties go to even, as in Pillow.
    const double level = std::nearbyint(static_cast<double>(std::min(stored, highest)) / highest * 255);
    levels[stored] = static_cast<uint8_t>(inverted ? 255 - level : level);
  }
  return levels;
}

bool is_gray_ramp(const Palette& palette, size_t size) {
  for (size_t i = 0; i < size; ++i) {
    const auto gray = static_cast<uint8_t>(i);
    if (palette.at(i) != Rgb{gray, gray, gray}) return false;
  }
  return true;
}

}  // namespace pixstat::inline image
