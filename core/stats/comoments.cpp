#include "core/stats/comoments.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace pixstat::inline stats {
namespace {

/// A block's products of 16-bit samples add up exactly in a double.
constexpr size_t block_pixels = 4096;

template <class Term>
double sum_of(size_t count, Term term) {
  std::array<double, 8> lanes{};
  size_t i = 0;
  for (; i + lanes.size() <= count; i += lanes.size()) {
    for (size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] += term(i + lane);
  }
  for (; i < count; ++i) lanes[0] += term(i);
  return std::accumulate(lanes.begin(), lanes.end(), 0.0);
}

/// Returns how many pixels were complete. Each channel's values go to a plane of `stride`.
template <class T>
size_t gather(std::span<const T> block, size_t samples, NodataTest is_missing, size_t stride,
              std::span<double> planes) {
  const size_t channels = planes.size() / stride;
  size_t count = 0;
  for (size_t at = 0; at < block.size(); at += samples) {
    bool is_complete = true;
    for (size_t channel = 0; channel < channels; ++channel) {
      is_complete &= !is_missing(planes[channel * stride + count] = static_cast<double>(block[at + channel]));
    }
    count += is_complete ? 1 : 0;
  }
  return count;
}

/// Moves values near 0, so that their products neither cancel nor overflow, and whole numbers stay exact.
struct Shift {
  double centre;
  double scale = 1;

  Shift(std::span<double> values, bool are_whole) : centre(values[0]) {
    if (!are_whole) {
      const auto [min, max] = std::minmax_element(values.begin(), values.end());
      scale = std::ldexp(1.0, -std::clamp(std::ilogb(std::max(-*min, *max)), -1000, 1000));
      centre = *min == *max ? *min * scale : sum_of(values.size(), [&](size_t i) {
                                               return values[i] * scale;
                                             }) / static_cast<double>(values.size());
    }
    for (double& value : values) value = value * scale - centre;
  }
};

Comoments comoments_of(std::span<double> planes, size_t stride, size_t count, bool are_whole) {
  Comoments block{count};
  std::vector<Real> offsets;
  std::vector<Real> units;
  for (size_t a = 0; a < planes.size() / stride; ++a) {
    const std::span<double> first = planes.subspan(a * stride, count);
    const Shift shift(first, are_whole);
    units.push_back(1 / shift.scale);
    offsets.push_back(sum_of(count, [&](size_t i) { return first[i]; }) * units[a]);
    block.sums.push_back(shift.centre * units[a] * count + offsets[a]);
    const Real mean_offset = offsets[a] / count;
    for (size_t b = 0; b <= a; ++b) {
      const double* const second = &planes[b * stride];
      const Real product = sum_of(count, [&](size_t i) { return first[i] * second[i]; });
      block.products.push_back(product * units[a] * units[b] - mean_offset * offsets[b]);
    }
  }
  return block;
}

}  // namespace

void Comoments::consume(Bytes pixels, SampleType type, size_t samples, size_t channels, std::optional<double> nodata) {
  with_sample_type(type, [&]<class T>(T) {
    const std::span<const T> all = as_samples<T>(pixels);
    const size_t stride = std::min(block_pixels, all.size() / samples);
    std::vector<double> planes(stride * channels);
    for (size_t at = 0; at < all.size(); at += stride * samples) {
      const auto block = all.subspan(at, std::min(stride * samples, all.size() - at));
      const size_t complete = gather(block, samples, NodataTest(nodata), stride, planes);
      if (complete > 0) merge(comoments_of(planes, stride, complete, std::is_integral_v<T> && sizeof(T) <= 2));
    }
  });
}

// As Moments::merge, with the product of two channels' shifts in place of one's square.
void Comoments::merge(const Comoments& other) {
  if (other.count == 0) return;
  if (count == 0) {
    *this = other;
    return;
  }
  const Real weight = static_cast<Real>(count) * other.count / (count + other.count);
  std::vector<Real> shifts;
  for (size_t a = 0; a < sums.size(); ++a) {
    shifts.push_back(other.sums.at(a) / other.count - sums[a] / count);
    const Real weighted = shifts[a] * weight;
    for (size_t b = 0; b <= a; ++b) products[place(a, b)] += other.products[place(a, b)] + weighted * shifts[b];
    sums[a] += other.sums[a];
  }
  count += other.count;
}

Comoments Comoments::spread(size_t channels, double factor) const {
  Comoments result{count};
  const bool copies = sums.size() == 1;
  for (size_t a = 0; a < channels && count > 0; ++a) {
    result.sums.push_back(sums.at(copies ? 0 : a) * factor);
    for (size_t b = 0; b <= a; ++b) result.products.push_back(products.at(copies ? 0 : place(a, b)) * factor * factor);
  }
  return result;
}

}  // namespace pixstat::inline stats
