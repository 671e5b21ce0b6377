// The bytes of cv::resize with INTER_LINEAR. A letterbox needs them, also where no helper program is installed.
#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/working.hpp"
#include "core/image/resample.hpp"

namespace pixstat::inline image {
namespace {

/// The two source pixels that make a resized one, and their weights in 2048ths.
struct Neighbours {
  std::array<size_t, 2> at;
  std::array<int16_t, 2> weight;
};

/// Beyond an edge, OpenCV gives a column the whole weight, but blends a row with itself, which rounds differently.
std::vector<Neighbours> neighbours_along(size_t from, size_t to, bool snaps_to_edges) {
  const double step = 1 / (static_cast<double>(to) / static_cast<double>(from));
  const auto within = [&](double index) {
    return static_cast<size_t>(std::clamp(index, 0.0, static_cast<double>(from - 1)));
  };
  const auto fixed = [](float weight) { return static_cast<int16_t>(std::lrint(weight * 2048)); };
  std::vector<Neighbours> all(to);
  for (size_t i = 0; i < to; ++i) {
    const auto position = static_cast<float>((static_cast<double>(i) + 0.5) * step - 0.5);
    const float before = std::floor(position);
    const std::array at{within(before), within(before + 1.0)};
    const float share = snaps_to_edges && at[0] == at[1] ? 0 : position - before;
    all[i] = {at, {fixed(1 - share), fixed(share)}};
  }
  return all;
}

/// To 128ths of a level. `Channels` is 0 for any number of them.
template <size_t Channels>
void blend_columns(const uint8_t* __restrict row, size_t any_channels, const std::vector<Neighbours>& columns,
                   int16_t* __restrict blended) {
  const size_t channels = Channels != 0 ? Channels : any_channels;
  for (const auto& [at, weight] : columns) {
    const uint8_t* const left = row + at[0] * channels;
    const uint8_t* const right = row + at[1] * channels;
    for (size_t i = 0; i < channels; ++i)
      *blended++ = static_cast<int16_t>((left[i] * weight[0] + right[i] * weight[1]) >> 4);
  }
}

void blend_rows(const std::array<std::vector<int16_t>, 2>& rows, std::array<int16_t, 2> weight,
                uint8_t* __restrict blended) {
  const auto quarters = [](int16_t value, int16_t factor) { return static_cast<int16_t>((value * factor) >> 16); };
  const int16_t* const upper = rows[0].data();
  const int16_t* const lower = rows[1].data();
  for (size_t i = 0, size = rows[0].size(); i < size; ++i)
    blended[i] = static_cast<uint8_t>((quarters(upper[i], weight[0]) + quarters(lower[i], weight[1]) + 2) >> 2);
}

/// OpenCV halves an image by other code. That gives the same bytes, but for two channels and for more than four it
/// rounds a half to the even side.
void halve_bands(const Raster& source, Raster& result) {
  const size_t channels = source.channels;
  uint8_t* to = result.buffer.data();
  for (size_t y = 0; y < result.rows.count; ++y) {
    for (size_t x = 0; x < result.columns.count; ++x) {
      const uint8_t* const upper = source.at(2 * x, 2 * y);
      const uint8_t* const lower = source.at(2 * x, 2 * y + 1);
      for (size_t i = 0; i < channels; ++i) {
        const int sum = upper[i] + upper[channels + i] + lower[i] + lower[channels + i];
        *to++ = static_cast<uint8_t>((sum + 1 + sum / 4 % 2) / 4);
      }
    }
  }
}

}  // namespace

Raster resample_bytes_as_opencv(const Raster& source, size_t width, size_t height) {
  const size_t channels = source.channels;
  Raster result({0, width}, {0, height}, channels, source.type);
  if (source.columns.count == 2 * width && source.rows.count == 2 * height && (channels == 2 || channels > 4)) {
    halve_bands(source, result);
    return result;
  }
  auto* blend_across = &blend_columns<0>;
  if (channels == 1) blend_across = &blend_columns<1>;
  if (channels == 3) blend_across = &blend_columns<3>;
  const std::vector<Neighbours> columns = neighbours_along(source.columns.count, width, true);
  const std::vector<Neighbours> rows = neighbours_along(source.rows.count, height, false);

  // The two source rows that were last blended across, which the next row often needs again.
  std::array<std::vector<int16_t>, 2> lines;
  lines.fill(std::vector<int16_t>(width * channels));
  std::array<size_t, 2> held{SIZE_MAX, SIZE_MAX};
  for (size_t y = 0; y < height; ++y) {
    Working::poll();
    if (held[1] == rows[y].at[0] && held[0] != held[1]) {
      std::swap(lines[0], lines[1]);
      std::swap(held[0], held[1]);
    }
    for (size_t i = 0; i < 2; ++i) {
      if (held[i] == rows[y].at[i]) continue;
      held[i] = rows[y].at[i];
      blend_across(source.at(0, held[i]), channels, columns, lines[i].data());
    }
    blend_rows(lines, rows[y].weight, result.at(0, y));
  }
  return result;
}

}  // namespace pixstat::inline image
