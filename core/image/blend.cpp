#include "core/image/blend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/base/error.hpp"

namespace pixstat::inline image {
namespace {

template <class Wide>
Wide composite(Wide color, Wide alpha, Wide backdrop, Wide opaque, bool is_premultiplied) {
  if constexpr (std::is_floating_point_v<Wide>) {
    const Wide shown = is_premultiplied ? color : color * alpha / opaque;
    return shown + backdrop * (opaque - alpha) / opaque;
  } else {
    // Pillow divides as it opens the file, and rounds down.
    if (is_premultiplied && alpha > 0) color = std::min(color * opaque / alpha, opaque);
    return (color * alpha + backdrop * (opaque - alpha) + opaque / 2) / opaque;
  }
}

}  // namespace

double full_scale(const ImageInfo& info) {
  if (info.white != 0) return info.white;
  return with_sample_type(info.type, []<class T>(T) -> double {
    if constexpr (std::is_integral_v<T>) return std::numeric_limits<T>::max();
    return 1;
  });
}

Blender::Blender(const ImageInfo& info, Rgb color) : info_(info) {
  const bool is_gray = color[0] == color[1] && color[1] == color[2];
  size_t channels = info.model == ColorModel::gray && is_gray ? 1 : 3;
  if (info.model == ColorModel::bands) channels = info.samples - 1;
  if (channels != 3 && !is_gray) {
    throw BadImage(
        ProblemKind::mismatch,
        fmt::format("its {} bands are not RGB, so the option blend takes only white, black or a gray", channels));
  }
  const double white = full_scale(info);
  for (size_t i = 0; i < channels; ++i) {
    const double value = color.at(i % 3) * white / 255;
    backdrop_.push_back(white == 1 ? value : std::round(value));
  }
}

template <class T, class Wide>
Wide Blender::alpha_of(const T* stored, Wide opaque) const {
  if constexpr (std::is_same_v<T, uint8_t>) {
    if (info_.opacities != nullptr) return (*info_.opacities)[*stored];
    if (info_.levels != nullptr) {  // They stretch alpha too, but only gray is ever inverted.
      const Levels& levels = *info_.levels;
      return std::abs(levels[stored[info_.samples - 1]] - levels[0]);
    }
  }
  const auto widened = [](T sample) { return static_cast<Wide>(static_cast<double>(sample)); };
  if (info_.alpha) return std::clamp<Wide>(widened(stored[info_.samples - 1]), 0, opaque);
  const auto is_same = [&](T sample, uint16_t key) { return widened(sample) == key; };
  return std::equal(stored, stored + info_.samples, info_.transparent_color->begin(), is_same) ? 0 : opaque;
}

Bytes Blender::apply(Bytes stored, Bytes colors, size_t samples) {
  const size_t pixels = stored.size() / info_.pixel_bytes();
  const size_t channel_step = info_.model == ColorModel::gray ? 0 : 1;
  blended_.resize(pixels * channels() * bytes_of(type()));
  with_sample_type(info_.type, [&]<class T>(T) {
    using Out = std::conditional_t<std::is_same_v<T, Half>, float, T>;
    using Wide =
        std::conditional_t<std::is_unsigned_v<T>, std::conditional_t<sizeof(T) <= 2, uint32_t, uint64_t>, double>;
    const auto opaque = static_cast<Wide>(full_scale(info_));
    const T* const pixel = as_samples<T>(stored).data();
    const T* const color = as_samples<T>(colors).data();
    auto* out = reinterpret_cast<Out*>(blended_.data());
    for (size_t i = 0; i < pixels; ++i) {
      const Wide alpha = alpha_of(pixel + i * info_.samples, opaque);
      for (size_t channel = 0; channel < channels(); ++channel) {
        const Wide value = composite(static_cast<Wide>(color[i * samples + channel * channel_step]), alpha,
                                     static_cast<Wide>(backdrop_[channel]), opaque, info_.premultiplied);
        if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
          *out++ = static_cast<Out>(std::round(std::min(value, opaque)));
        } else {
          *out++ = static_cast<Out>(value);
        }
      }
    }
  });
  return blended_.bytes();
}

}  // namespace pixstat::inline image
