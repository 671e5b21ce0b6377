#include "core/image/flatness.hpp"

#include <algorithm>
#include <numeric>

namespace pixstat::inline image {
namespace {

constexpr size_t probed_rows = 8;
constexpr size_t probed_slices = 8;
constexpr size_t max_probed_width = 2048;
/// Enough for the classes of most datasets. Instance masks have more, and are known by their flat regions.
constexpr size_t max_label_values = 40;

}  // namespace

FlatnessProbe::FlatnessProbe(const ImageInfo& info, std::optional<Window> window)
    : info_(info),
      window_(window.value_or(Window{{0, info.width}, {0, info.height}})),
      row_step_(std::max(window_.rows.count / probed_rows, std::min(window_.rows.count, probed_rows))),
      slice_step_(info.depth == 0 ? probed_slices : std::max<size_t>(info.depth / probed_slices, 1)) {
  const size_t excess = window_.columns.count - std::min(window_.columns.count, max_probed_width);
  window_.columns = {window_.columns.first + excess / 2, window_.columns.count - excess};
}

void FlatnessProbe::consume(const PixelBlock& block) {
  if (block.plane > size_t{0} || block.z % slice_step_ != 0) return;
  const size_t samples = block.plane ? 1 : info_.samples;
  const size_t colors = std::min<size_t>(block.plane ? 1 : samples - (info_.alpha ? 1 : 0), 3);
  std::array<float, max_probed_width> row;
  for (size_t i = 0; i < block.height; ++i) {
    const size_t y = block.y + i * block.y_step - window_.rows.first;
    if (y >= window_.rows.count || y % row_step_ != row_step_ / 2) continue;
    size_t count = 0;
    with_sample_type(info_.type, [&]<class T>(T) {
      const auto* pixel = reinterpret_cast<const T*>(block.data + i * block.stride_bytes);
      for (size_t x = 0; x < block.width; ++x, pixel += samples) {
        if (block.x + x * block.x_step - window_.columns.first >= window_.columns.count) continue;
        const auto at = [&](size_t index) { return static_cast<double>(pixel[index]); };
        const double value = colors < 3 ? at(0) : 0.299 * at(0) + 0.587 * at(1) + 0.114 * at(2);
        row[count++] = std::abs(value) < 1e30 ? static_cast<float>(value) : 0;
      }
    });
    add_row(std::span(row).first(count));
  }
}

void FlatnessProbe::add_row(std::span<const float> row) {
  pixels_ += row.size();
  for (size_t x = 0; x < row.size(); ++x) {
    if (info_.type == SampleType::uint8) ++levels_[static_cast<uint8_t>(row[x])];
    if (x > 0 && row[x] == row[x - 1]) continue;
    add_value(row[x]);
    if (x == 0) continue;
    ++steps_;
    large_steps_ += std::abs(row[x] - row[x - 1]) > 2 ? 1U : 0U;
    spikes_ += x + 1 < row.size() && row[x] != row[x + 1] ? 1U : 0U;
  }
}

void FlatnessProbe::add_value(float value) {
  if (values_.size() <= max_label_values && std::ranges::find(values_, value) == values_.end())
    values_.push_back(value);
}

void FlatnessProbe::merge(const FlatnessProbe& part) {
  pixels_ += part.pixels_;
  steps_ += part.steps_;
  large_steps_ += part.large_steps_;
  spikes_ += part.spikes_;
  for (const float value : part.values_) add_value(value);
  std::ranges::transform(levels_, part.levels_, levels_.begin(), std::plus());
}

/// JPEG keeps the inside of a flat region within a level of its value, and scatters its border around that value.
bool FlatnessProbe::has_sharp_peaks() const {
  auto rest = levels_;
  uint64_t at_peaks = 0;
  uint64_t near_peaks = 0;
  for (int round = 0; round < 8; ++round) {
    const auto peak = std::ranges::max_element(rest) - rest.begin();
    const auto take = [&](ptrdiff_t reach) {
      const std::span near(rest.begin() + std::max<ptrdiff_t>(peak - reach, 0),
                           rest.begin() + std::min<ptrdiff_t>(peak + reach + 1, 256));
      const uint64_t count = std::accumulate(near.begin(), near.end(), uint64_t{0});
      std::ranges::fill(near, 0);
      return count;
    };
    const uint64_t core = take(1);
    const uint64_t halo = take(20);
    if (2 * core < halo) continue;
    at_peaks += core;
    near_peaks += core + halo;
  }
  return 2 * at_peaks >= pixels_ && 100 * near_peaks >= 92 * pixels_;
}

bool FlatnessProbe::is_flat() const {
  const bool has_few_values = values_.size() <= std::clamp<size_t>(pixels_ / 8, 1, max_label_values);
  const bool has_regions = 4 * steps_ <= pixels_ && 2 * large_steps_ >= steps_ && 3 * spikes_ <= steps_;
  return has_few_values || has_regions || (4 * steps_ <= 3 * pixels_ && has_sharp_peaks());
}

}  // namespace pixstat::inline image
