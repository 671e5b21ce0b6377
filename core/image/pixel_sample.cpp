#include "core/image/pixel_sample.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace pixstat::inline image {
namespace {

/// The sample is a small share of a unit, within these bounds. With many bands, it has fewer pixels.
constexpr uint64_t pixels_for_one_taken = 512;
constexpr uint64_t min_taken_samples = 128;
constexpr uint64_t max_taken_samples = 4096;
constexpr uint64_t min_taken_pixels = 32;

uint64_t sampling_step(const ImageInfo& info, uint64_t pixels) {
  const uint64_t samples =
      std::clamp(pixels / pixels_for_one_taken * info.samples, min_taken_samples, max_taken_samples);
  // In the smallest images, the time would show.
  const uint64_t taken = std::max(std::min(samples / info.samples, pixels / 10), min_taken_pixels);
  uint64_t step = pixels / taken + 1;
  while (std::gcd(step, info.width) != 1) ++step;  // Otherwise it would keep to a few columns.
  return step;
}

}  // namespace

PixelSample::PixelSample(const ImageInfo& info, std::optional<Window> window)
    : info_(info),
      pixel_bytes_(info.pixel_bytes()),
      sample_bytes_(bytes_of(info.type)),
      window_(window.value_or(Window{{0, info.width}, {0, info.height}})) {
  if (info.palette != nullptr) info_.palette = &palette_.emplace(*info.palette);
  if (info.levels != nullptr) info_.levels = &levels_.emplace(*info.levels);
  if (info.opacities != nullptr) info_.opacities = &opacities_.emplace(*info.opacities);
  const uint64_t area = info.width * info.height;
  const uint64_t pixels = area * std::min(info.depth, UINT64_MAX / 4 / area);
  step_ = sampling_step(info, pixels);
  is_filled_.resize(pixels / step_ + 1);
  pixels_.resize(is_filled_.size() * pixel_bytes_);
}

void PixelSample::consume(const PixelBlock& block) {
  const size_t size = block.plane ? sample_bytes_ : pixel_bytes_;
  uint8_t* const slots = pixels_.data() + block.plane.value_or(0) * sample_bytes_;
  uint64_t start = (block.z * info_.height + block.y) * info_.width + block.x;
  uint64_t slot = start / step_;
  for (size_t row = 0; row < block.height; ++row, start += block.y_step * info_.width) {
    if (block.y + row * block.y_step - window_.rows.first >= window_.rows.count) continue;
    while (slot * step_ < start) ++slot;
    for (; slot * step_ <= start + (block.width - 1) * block.x_step && slot < is_filled_.size(); ++slot) {
      uint64_t x = slot * step_ - start;
      if (block.x + x - window_.columns.first >= window_.columns.count) continue;
      if (block.x_step > 1) {
        if (x % block.x_step != 0) continue;
        x /= block.x_step;
      }
      std::memcpy(slots + slot * pixel_bytes_, block.data + row * block.stride_bytes + x * size, size);
      if (block.plane.value_or(0) == 0) is_filled_[slot] = 1;
    }
  }
}

Bytes PixelSample::finish() {
  auto kept = static_cast<size_t>(std::ranges::find(is_filled_, 0) - is_filled_.begin());
  for (size_t slot = kept; slot < is_filled_.size(); ++slot) {
    if (is_filled_[slot] != 0)
      std::memcpy(pixels_.data() + kept++ * pixel_bytes_, pixels_.data() + slot * pixel_bytes_, pixel_bytes_);
  }
  return pixels_.bytes().first(kept * pixel_bytes_);
}

}  // namespace pixstat::inline image
