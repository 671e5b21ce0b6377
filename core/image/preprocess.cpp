#include "core/image/preprocess.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline image {
namespace {

/// In Python's arithmetic: the ratio is rounded first, and a half goes to the even side.
Sides fitted_into(Sides box, size_t width, size_t height) {
  const auto ratio_of = [](size_t to, size_t from) { return static_cast<double>(to) / static_cast<double>(from); };
  const double ratio = std::min(ratio_of(box.width, width), ratio_of(box.height, height));
  const auto scaled = [&](size_t side) {
    return static_cast<size_t>(std::max(std::nearbyint(static_cast<double>(side) * ratio), 1.0));
  };
  return {scaled(width), scaled(height)};
}

Sides resized_sides(const Preprocessing& steps, size_t width, size_t height) {
  if (steps.letterbox) return fitted_into(steps.letterbox->both(), width, height);
  const std::optional<Sides>& resize = steps.resize;
  if (!resize) return {width, height};
  if (resize->height != 0) return *resize;
  const size_t shorter = resize->width;
  const size_t longer = shorter * std::max(width, height) / std::min(width, height);
  if (longer > limits::image_side) {
    throw BadImage(ProblemKind::too_large,
                   "resized, it would have more than " + count_of(limits::image_side, "pixel") + " on a side");
  }
  return width <= height ? Sides{shorter, longer} : Sides{longer, shorter};
}

void fill_with(double value, Raster& raster) {
  with_sample_type(raster.type, [&]<class T>(T) {
    std::fill_n(reinterpret_cast<T*>(raster.buffer.data()), raster.size_bytes() / sizeof(T), sample_of<T>(value));
  });
}

}  // namespace

Preprocessor::Axis::Axis(size_t from, size_t to, size_t frame) : source(from), resized(to), framed(frame), kept{0, to} {
  if (frame >= to) return;
  const size_t half = (to - frame) / 2;
  kept = {half + (to - frame) % 2 * (half % 2), frame};  // Python rounds a half to the even side.
}

Preprocessor::Preprocessor(const Preprocessing& steps, size_t width, size_t height, OpenCvResize opencv)
    : Preprocessor(steps, {width, height}, resized_sides(steps, width, height), opencv) {}

Preprocessor::Preprocessor(const Preprocessing& steps, Sides source, Sides resized, OpenCvResize opencv)
    : across_(source.width, resized.width, steps.frame().value_or(resized).width),
      down_(source.height, resized.height, steps.frame().value_or(resized).height),
      by_area_(steps.filter() == Interpolation::cv_area),
      opencv_(opencv) {
  const bool resizes = source.width != resized.width || source.height != resized.height;
  if (resizes && (by_area_ || steps.filter() == Interpolation::cv_linear)) return;
  for (Axis* const axis : {&across_, &down_})
    axis->taps.emplace(axis->source, axis->resized, axis->kept, steps.filter());
}

uint64_t Preprocessor::working_bytes(size_t pixel_bytes, bool is_plain) const {
  const uint64_t result = 2 * across_.framed * down_.framed * pixel_bytes;
  if (!across_.taps) {
    const uint64_t resized = across_.resized * down_.resized;
    if (is_plain && !by_area_) return result + (resized + 4 * across_.resized) * pixel_bytes;
    return result + resized * 2 * pixel_bytes + (resized + across_.source * down_.source) * 2 * sizeof(double);
  }
  if (across_.taps->is_identity() && down_.taps->is_identity()) return result / 2;
  constexpr size_t strip_rows = 32;
  return result + (rows().count + 2 * strip_rows) * across_.kept.count * std::max(pixel_bytes, sizeof(double)) +
         columns().count * strip_rows * pixel_bytes;
}

Raster Preprocessor::apply(Raster image, const Gaps& gaps, double filling) const {
  return framed(resized(std::move(image), gaps), filling);
}

Raster Preprocessor::resized(Raster image, const Gaps& gaps) const {
  const bool is_plain = image.type == SampleType::uint8 && !gaps.nodata && gaps.present == nullptr;
  if (!across_.taps) {
    if (is_plain && !by_area_) return resample_bytes_as_opencv(image, across_.resized, down_.resized);
    return resample_in_opencv(image, gaps, across_.resized, down_.resized, by_area_, opencv_);
  }
  const Taps& across = *across_.taps;
  const Taps& down = *down_.taps;
  if (across.is_identity() && down.is_identity()) return image;
  return is_plain ? resample_bytes(image, across, down) : resample_deep(image, gaps, across, down);
}

std::pair<Taps, Taps> Preprocessor::nearest_taps() const {
  return {Taps(across_.source, across_.resized, across_.kept, Interpolation::nearest),
          Taps(down_.source, down_.resized, down_.kept, Interpolation::nearest)};
}

Raster Preprocessor::apply_to_mask(const Raster& mask, uint8_t filling) const {
  const auto [across, down] = nearest_taps();
  Raster picked(across.kept(), down.kept(), 1, SampleType::uint8);
  uint8_t* to = picked.buffer.data();
  for (size_t y = 0; y < down.kept().count; ++y) {
    const uint8_t* const row = mask.at(mask.columns.first, down.first(y));
    for (size_t x = 0; x < across.kept().count; ++x) *to++ = row[across.first(x) - mask.columns.first];
  }
  return framed(std::move(picked), filling);
}

Raster Preprocessor::framed(Raster image, double filling) const {
  const auto fits = [](const Axis& axis, Span held) {
    return held.count == axis.framed && held.count == axis.kept.count;
  };
  if (fits(across_, image.columns) && fits(down_, image.rows)) return image;
  Raster result({0, across_.framed}, {0, down_.framed}, image.channels, image.type);
  if (pads()) fill_with(filling, result);
  const size_t left = (across_.framed - across_.kept.count) / 2;
  const size_t top = (down_.framed - down_.kept.count) / 2;
  for (size_t y = 0; y < down_.kept.count; ++y) {
    std::memcpy(result.at(left, top + y), image.at(across_.kept.first, down_.kept.first + y),
                across_.kept.count * result.pixel_bytes());
  }
  return result;
}

}  // namespace pixstat::inline image
