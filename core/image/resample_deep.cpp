// A channel at a time, as doubles in which NaN stands for a missing sample.
#include <algorithm>
#include <cmath>

#include "core/base/working.hpp"
#include "core/image/resample.hpp"

namespace pixstat::inline image {
namespace {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

void read_row(const Raster& source, const Gaps& gaps, size_t channel, Span columns, size_t y, double* values) {
  const NodataTest is_missing(gaps.nodata);
  with_sample_type(source.type, [&]<class T>(T) {
    const T* const samples = reinterpret_cast<const T*>(source.at(columns.first, y)) + channel;
    for (size_t x = 0; x < columns.count; ++x) {
      const auto value = static_cast<double>(samples[x * source.channels]);
      values[x] = is_missing(value) ? missing : value;
    }
  });
  if (gaps.present == nullptr) return;
  const uint8_t* const present = gaps.present->at(columns.first, y);
  for (size_t x = 0; x < columns.count; ++x) values[x] = present[x] != 0 ? values[x] : missing;
}

/// The nearest value of the type. Pillow rounds after each pass.
template <class T>
double rounded(double value) {
  using Stored = std::conditional_t<std::is_same_v<T, Half>, float, T>;
  if (std::isnan(value)) return value;
  value = std::clamp<double>(value, std::numeric_limits<Stored>::lowest(), std::numeric_limits<Stored>::max());
  return std::is_integral_v<T> ? std::round(value) : static_cast<double>(static_cast<Stored>(value));
}

/// A value that would equal nodata is moved by the smallest possible step.
template <class T>
T as_sample(double value, std::optional<double> nodata) {
  if constexpr (std::is_integral_v<T>) {
    if (std::isnan(value)) return static_cast<T>(nodata.value_or(0));
    const double whole = rounded<T>(value);
    return static_cast<T>(whole != nodata ? whole : whole + (whole > 0 ? -1 : 1));
  } else {
    const auto sample = static_cast<T>(rounded<T>(value));
    return sample != nodata ? sample : std::nextafter(sample, std::numeric_limits<T>::max());
  }
}

void write_row(const double* values, std::optional<double> nodata, size_t channel, size_t y, Raster& result) {
  with_sample_type(result.type, [&]<class T>(T) {
    if constexpr (!std::is_same_v<T, Half>) {
      T* const samples = reinterpret_cast<T*>(result.at(result.columns.first, y)) + channel;
      for (size_t x = 0; x < result.columns.count; ++x) samples[x * result.channels] = as_sample<T>(values[x], nodata);
    }
  });
}

/// A flat area of doubles gets a rounding error, and would then not be recognized as background.
double snapped(double value, double nearest) {
  return std::abs(value - nearest) <= 1e-14 * std::abs(nearest) ? nearest : value;
}

double blend(const double* values, size_t stride, const Taps& taps, size_t index) {
  const std::span<const double> weights = taps.weights(index);
  double sum = 0;
  for (size_t tap = 0; tap < weights.size(); ++tap) sum += values[tap * stride] * weights[tap];
  const double nearest = values[taps.centre(index) * stride];
  if (!std::isnan(sum) || std::isnan(nearest)) return snapped(sum, nearest);
  // Next to missing values, negative weights are dropped too, because the remaining weights could sum to zero.
  double total = sum = 0;
  for (size_t tap = 0; tap < weights.size(); ++tap) {
    if (std::isnan(values[tap * stride]) || weights[tap] < 0) continue;
    sum += values[tap * stride] * weights[tap];
    total += weights[tap];
  }
  return snapped(sum / total, nearest);
}

double* doubles_of(Raster& plane, size_t y) {
  return reinterpret_cast<double*>(plane.at(0, y));
}

bool opencv_takes(const Raster& source, const Gaps& gaps) {
  const bool has_type = source.type == SampleType::uint8 || bytes_of(source.type) == 2;
  return has_type && source.type != SampleType::float16 && source.channels <= 4 && !gaps.nodata &&
         gaps.present == nullptr;
}

}  // namespace

Raster resample_deep(const Raster& source, const Gaps& gaps, const Taps& across, const Taps& down) {
  Raster result(across.kept(), down.kept(), source.channels, resampled_type(source.type));
  const auto round = with_sample_type(source.type, []<class T>(T) { return &rounded<T>; });
  const size_t width = across.kept().count;
  const Span rows = down.reach();
  std::vector<double> line(std::max(across.reach().count, width));
  std::vector<double> narrowed(rows.count * width);
  for (size_t channel = 0; channel < source.channels; ++channel) {
    Working::poll();
    for (size_t y = 0; y < rows.count; ++y) {
      read_row(source, gaps, channel, across.reach(), rows.first + y, line.data());
      for (size_t x = 0; x < width; ++x) {
        narrowed[y * width + x] = round(blend(&line[across.first(x) - across.reach().first], 1, across, x));
      }
    }
    for (size_t y = 0; y < down.kept().count; ++y) {
      for (size_t x = 0; x < width; ++x)
        line[x] = blend(&narrowed[(down.first(y) - rows.first) * width + x], width, down, y);
      write_row(line.data(), gaps.nodata, channel, down.kept().first + y, result);
    }
  }
  return result;
}

Raster resample_in_opencv(const Raster& source, const Gaps& gaps, size_t width, size_t height, bool by_area,
                          OpenCvResize resize) {
  Raster result({0, width}, {0, height}, source.channels, resampled_type(source.type));
  if (opencv_takes(source, gaps)) {
    resize(source, result, by_area);
    return result;
  }
  // Each value is resized together with its weight, 0 or 1, and then divided by that.
  Raster weighted(source.columns, source.rows, 2, SampleType::float64);
  Raster resized(result.columns, result.rows, 2, SampleType::float64);
  const Taps across(source.columns.count, width, result.columns, Interpolation::nearest);
  const Taps down(source.rows.count, height, result.rows, Interpolation::nearest);
  std::vector<double> line(std::max(source.columns.count, width));
  for (size_t channel = 0; channel < source.channels; ++channel) {
    for (size_t y = 0; y < source.rows.count; ++y) {
      read_row(source, gaps, channel, source.columns, y, line.data());
      double* const pairs = doubles_of(weighted, y);
      for (size_t x = 0; x < source.columns.count; ++x) {
        std::tie(pairs[2 * x], pairs[2 * x + 1]) = std::isnan(line[x]) ? std::pair(0.0, 0.0) : std::pair(line[x], 1.0);
      }
    }
    resize(weighted, resized, by_area);
    for (size_t y = 0; y < height; ++y) {
      const double* const pairs = doubles_of(resized, y);
      for (size_t x = 0; x < width; ++x) {
        const double* const nearest = doubles_of(weighted, down.first(y)) + 2 * across.first(x);
        line[x] = nearest[1] > 0 ? snapped(pairs[2 * x] / pairs[2 * x + 1], nearest[0]) : missing;
      }
      write_row(line.data(), gaps.nodata, channel, y, result);
    }
  }
  return result;
}

}  // namespace pixstat::inline image
