#include "core/image/color.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "core/base/error.hpp"

namespace pixstat::inline image {
namespace {

/// ITU-R 601 in 16-bit fixed point. Floats stay unrounded, as doubles.
template <class T>
auto luma(const T* rgb) {
  if constexpr (std::is_integral_v<T>) {
    using Wide = std::conditional_t<sizeof(T) == 1, int32_t, int64_t>;
    return static_cast<T>((Wide{19595} * rgb[0] + Wide{38470} * rgb[1] + Wide{7471} * rgb[2] + 0x8000) >> 16);
  } else {
    return 19595 / 65536.0 * static_cast<double>(rgb[0]) + 38470 / 65536.0 * static_cast<double>(rgb[1]) +
           7471 / 65536.0 * static_cast<double>(rgb[2]);
  }
}

Rgb from_cmyk(const uint8_t* cmyk) {
  const auto light = [&](size_t ink) {
    return static_cast<uint8_t>(((255 - cmyk[ink]) * (255 - cmyk[3]) + 127) / 255);
  };
  return {light(0), light(1), light(2)};
}

Kind counted_kind(const ImageInfo& info, ColorMode mode) {
  const auto samples = static_cast<uint32_t>(info.samples);
  if (mode == ColorMode::bands) return {Family::bands, samples, info.type};
  if (info.alpha && info.alpha_is_doubtful && mode == ColorMode::automatic) {
    if (info.model == ColorModel::bands) return {Family::bands, samples, info.type, 0, false, Alpha::binary};
    return {Family::rgb, samples, info.type, info.white, false, Alpha::binary};
  }
  if (info.model == ColorModel::bands) {
    const uint32_t bands = samples - (info.alpha ? 1 : 0);
    if (mode == ColorMode::automatic) return {Family::bands, bands, info.type};
    if (bands != 3) {
      throw BadImage(
          ProblemKind::mismatch,
          fmt::format("its {} bands are neither gray nor RGB; remove the option color to count them", bands));
    }
  }
  // Under --color rgb too, gray is summed once, and copied to three channels at the end.
  if (info.model == ColorModel::gray || mode == ColorMode::gray) return {Family::gray, 1, info.type, info.white};
  return {Family::rgb, 3, info.type, info.white};
}

/// An array cannot mark its alpha, so whoever asks for a blend of two or four bands of bytes means the last.
ImageInfo with_last_band_as_alpha(ImageInfo info) {
  if (info.model != ColorModel::bands || info.alpha || info.type != SampleType::uint8) return info;
  if (info.samples != 2 && info.samples != 4) return info;
  info.model = info.samples == 2 ? ColorModel::gray : ColorModel::rgb;
  info.alpha = true;
  return info;
}

/// The lowest sample in the range, if the type has one there.
std::optional<double> lowest_in(ValueRange range, SampleType type) {
  const double low = with_sample_type(type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) return std::max<double>(std::ceil(range.low), std::numeric_limits<T>::min());
    return range.low;
  });
  return range.has(low) ? as_stored(low, type) : std::nullopt;
}

}  // namespace

Recolor::Recolor(const ImageInfo& info, ColorMode mode, std::optional<Rgb> blend, std::optional<double> nodata_high)
    : info_(blend && mode != ColorMode::bands ? with_last_band_as_alpha(info) : info),
      kind_(counted_kind(info_, mode)),
      type_(info.type),
      to_rgb_(mode != ColorMode::bands && (info.model == ColorModel::palette || info.model == ColorModel::cmyk)),
      to_gray_(mode == ColorMode::gray && info_.model != ColorModel::gray) {
  if (blend && mode != ColorMode::bands && info_.has_transparency()) {
    type_ = blender_.emplace(info_, *blend).type();
    if (info_.model == ColorModel::gray && blender_->channels() == 3) {
      to_gray_ = mode == ColorMode::gray;
      if (!to_gray_) kind_ = {Family::rgb, 3, info.type, info.white};
    }
  }
  if (info.rescale)
    kind_ = {kind_.family, kind_.channels, info.rescale->is_identity() ? kind_.type : SampleType::float64, 0, true};
  if (info.nodata && nodata_high) {
    info_.nodata = lowest_in({*info.nodata, *nodata_high}, info.type);
    if (info_.nodata) nodata_range_ = {*info_.nodata, as_stored(*nodata_high, info.type).value_or(*nodata_high)};
  } else if (info.nodata) {
    info_.nodata = as_stored(*info.nodata, info.type);
  }
  if (to_gray_ && (type_ == SampleType::float16 || type_ == SampleType::float32)) type_ = SampleType::float64;
}

std::optional<double> Recolor::nodata() const {
  if (!info_.nodata || mixes_samples()) return std::nullopt;
  if (info_.levels == nullptr) return info_.nodata;
  const Levels& levels = *info_.levels;
  const auto stored = static_cast<size_t>(*info_.nodata);
  // The table repeats its last level for values that the file cannot hold.
  if (stored > 0 && levels.at(stored) == levels.at(stored - 1)) return std::nullopt;
  return levels.at(stored);
}

Bytes Recolor::apply(Bytes stored) {
  if (!drops_pixels()) return convert(stored);
  const Bytes present = presence(stored);
  const size_t pixel_bytes = info_.pixel_bytes();
  kept_.resize(0);
  for (size_t i = 0; i < present.size(); ++i) {
    if (present[i] != 0) kept_.append(stored.subspan(i * pixel_bytes, pixel_bytes));
  }
  return convert(kept_.bytes());
}

Bytes Recolor::convert(Bytes stored) {
  Bytes colors = nodata_range_ && !mixes_samples() ? fold_nodata_range(stored) : stored;
  if (info_.levels != nullptr) colors = look_up_levels(colors);
  if (to_rgb_) colors = expand_to_rgb(colors);
  const size_t samples = to_rgb_ ? 3 : info_.samples;
  if (!blender_) return to_gray_ ? reduce_to_gray(colors, info_.type, samples) : colors;
  colors = blender_->apply(stored, colors, samples);
  return to_gray_ ? reduce_to_gray(colors, blender_->type(), blender_->channels()) : colors;
}

Bytes Recolor::presence(Bytes stored) {
  if (nodata_range_) stored = fold_nodata_range(stored);
  present_.resize(stored.size() / info_.pixel_bytes());
  const NodataTest is_missing(info_.nodata);
  with_sample_type(info_.type, [&]<class T>(T) {
    const auto is_nodata = [&](T sample) { return is_missing(static_cast<double>(sample)); };
    for (size_t i = 0; i < present_.size(); ++i) {
      const auto colors = as_samples<T>(stored).subspan(i * info_.samples, info_.samples - (info_.alpha ? 1 : 0));
      present_.data()[i] = std::none_of(colors.begin(), colors.end(), is_nodata) ? 1 : 0;
    }
  });
  return present_.bytes();
}

/// Gives all samples in the range one value that is not counted.
Bytes Recolor::fold_nodata_range(Bytes stored) {
  folded_.resize(stored.size());
  with_sample_type(info_.type, [&, range = *nodata_range_]<class T>(T) {
    T missing{};
    if constexpr (std::is_same_v<T, Half>) {
      missing.bits = 0x7E00;  // NaN
    } else {
      missing = static_cast<T>(range.low);
    }
    const auto is_in_range = [&](T sample) { return range.has(static_cast<double>(sample)); };
    std::ranges::replace_copy_if(as_samples<T>(stored), reinterpret_cast<T*>(folded_.data()), is_in_range, missing);
  });
  return folded_.bytes();
}

Bytes Recolor::look_up_levels(Bytes stored) {
  levelled_.resize(stored.size());
  const Levels& levels = *info_.levels;
  std::transform(stored.begin(), stored.end(), levelled_.data(), [&](uint8_t sample) { return levels[sample]; });
  return levelled_.bytes();
}

Bytes Recolor::expand_to_rgb(Bytes stored) {
  const size_t samples = info_.samples;
  const size_t pixels = stored.size() / samples;
  rgb_.resize(pixels * sizeof(Rgb));
  auto* const rgb = reinterpret_cast<Rgb*>(rgb_.data());
  if (info_.model == ColorModel::palette) {
    const Palette& palette = *info_.palette;
    for (size_t i = 0; i < pixels; ++i) rgb[i] = palette[stored[i * samples]];
  } else {
    for (size_t i = 0; i < pixels; ++i) rgb[i] = from_cmyk(&stored[i * samples]);
  }
  return rgb_.bytes();
}

Bytes Recolor::reduce_to_gray(Bytes rgb, SampleType type, size_t samples) {
  with_sample_type(type, [&]<class T>(T) {
    const auto colors = as_samples<T>(rgb);
    using Gray = decltype(luma(colors.data()));
    const size_t pixels = colors.size() / samples;
    gray_.resize(pixels * sizeof(Gray));
    auto* const gray = reinterpret_cast<Gray*>(gray_.data());
    for (size_t i = 0; i < pixels; ++i) gray[i] = luma(&colors[i * samples]);
  });
  return gray_.bytes();
}

}  // namespace pixstat::inline image
