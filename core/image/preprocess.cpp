#include "core/image/preprocess.hpp"

#include <algorithm>
#include <cstring>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline image {
namespace {

Sides resized_sides(const std::optional<Sides>& resize, size_t width, size_t height) {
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

size_t crop_height(const Sides& crop) {
  return crop.height != 0 ? crop.height : crop.width;
}

}  // namespace

Preprocessor::Axis::Axis(size_t from, size_t to, size_t crop) : source(from), resized(to), cropped(crop), kept{0, to} {
  if (crop >= to) return;
  const size_t half = (to - crop) / 2;
  kept = {half + (to - crop) % 2 * (half % 2), crop};  // Python rounds a half to the even side.
}

Preprocessor::Preprocessor(const Preprocessing& steps, size_t width, size_t height, OpenCvResize opencv)
    : Preprocessor(steps, {width, height}, resized_sides(steps.resize, width, height), opencv) {}

Preprocessor::Preprocessor(const Preprocessing& steps, Sides source, Sides resized, OpenCvResize opencv)
    : across_(source.width, resized.width, steps.crop ? steps.crop->width : resized.width),
      down_(source.height, resized.height, steps.crop ? crop_height(*steps.crop) : resized.height),
      by_area_(steps.interpolation == Interpolation::cv_area),
      opencv_(opencv) {
  const bool resizes = source.width != resized.width || source.height != resized.height;
  if (resizes && (by_area_ || steps.interpolation == Interpolation::cv_linear)) return;
  for (Axis* const axis : {&across_, &down_})
    axis->taps.emplace(axis->source, axis->resized, axis->kept, steps.interpolation);
}

uint64_t Preprocessor::working_bytes(size_t pixel_bytes) const {
  const uint64_t result = 2 * across_.cropped * down_.cropped * pixel_bytes;
  if (!across_.taps) {
    const uint64_t resized = across_.resized * down_.resized;
    return result + resized * 2 * pixel_bytes + (resized + across_.source * down_.source) * 2 * sizeof(double);
  }
  if (across_.taps->is_identity() && down_.taps->is_identity()) return result / 2;
  constexpr size_t strip_rows = 32;
  return result + (rows().count + 2 * strip_rows) * across_.kept.count * std::max(pixel_bytes, sizeof(double)) +
         columns().count * strip_rows * pixel_bytes;
}

Raster Preprocessor::apply(Raster image, const Gaps& gaps) const {
  if (!across_.taps) {
    return cropped(resample_in_opencv(image, gaps, across_.resized, down_.resized, by_area_, opencv_), 0);
  }
  const Taps& across = *across_.taps;
  const Taps& down = *down_.taps;
  if (across.is_identity() && down.is_identity()) return cropped(std::move(image), 0);
  const bool is_plain = image.type == SampleType::uint8 && !gaps.nodata && gaps.present == nullptr;
  return cropped(is_plain ? resample_bytes(image, across, down) : resample_deep(image, gaps, across, down), 0);
}

Raster Preprocessor::apply_to_mask(const Raster& mask, uint8_t filling) const {
  const Taps across(across_.source, across_.resized, across_.kept, Interpolation::nearest);
  const Taps down(down_.source, down_.resized, down_.kept, Interpolation::nearest);
  Raster picked(across.kept(), down.kept(), 1, SampleType::uint8);
  uint8_t* to = picked.buffer.data();
  for (size_t y = 0; y < down.kept().count; ++y) {
    const uint8_t* const row = mask.at(mask.columns.first, down.first(y));
    for (size_t x = 0; x < across.kept().count; ++x) *to++ = row[across.first(x) - mask.columns.first];
  }
  return cropped(std::move(picked), filling);
}

Raster Preprocessor::cropped(Raster resized, uint8_t filling) const {
  const auto fits = [](const Axis& axis, Span held) {
    return held.count == axis.cropped && held.count == axis.kept.count;
  };
  if (fits(across_, resized.columns) && fits(down_, resized.rows)) return resized;
  Raster result({0, across_.cropped}, {0, down_.cropped}, resized.channels, resized.type);
  std::memset(result.buffer.data(), filling, result.size_bytes());
  const size_t left = (across_.cropped - across_.kept.count) / 2;
  const size_t top = (down_.cropped - down_.kept.count) / 2;
  for (size_t y = 0; y < down_.kept.count; ++y) {
    std::memcpy(result.at(left, top + y), resized.at(across_.kept.first, down_.kept.first + y),
                across_.kept.count * result.pixel_bytes());
  }
  return result;
}

}  // namespace pixstat::inline image
