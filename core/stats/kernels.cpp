// Channels are never deinterleaved. After lcm(channels, lanes) samples, the same lanes hold the same channels again. So
// the samples are treated as rows of that length, each column of vectors is summed, and only then are its lanes added
// to their channels. One kernel therefore handles any number of bands.
#include "core/stats/kernels.hpp"

#include <array>
#include <numeric>

#include "core/base/simd.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/stats/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace pixstat::HWY_NAMESPACE {

#if HWY_TARGET == HWY_SCALAR

template <class T>
size_t add_rows(std::span<const T> /*samples*/, KernelOptions /*options*/, std::span<IntegerSums> /*channels*/) {
  return 0;  // The caller's scalar loop handles everything.
}

size_t add_rgb_products(Bytes /*pixels*/, RgbProducts& /*totals*/) {
  return 0;
}

#else

namespace hn = hwy::HWY_NAMESPACE;

using Narrow = hn::CappedTag<uint16_t, 32>;
using Wide = hn::Repartition<uint32_t, Narrow>;
using Totals = std::array<uint32_t, 32>;

/// Sums 16-bit lanes in 32 bits without unpacking them: `pairs` takes two lanes as one number and may wrap, `odd`
/// takes the upper lane alone, and the lower lane's sum is what remains.
HWY_INLINE void accumulate(hn::Vec<Narrow> values, hn::Vec<Wide>& pairs, hn::Vec<Wide>& odd) {
  const auto both = hn::BitCast(Wide(), values);
  pairs = hn::Add(pairs, both);
  odd = hn::Add(odd, hn::ShiftRight<16>(both));
}

/// The even lanes' totals, then the odd lanes'.
HWY_INLINE Totals totals_of(hn::Vec<Wide> pairs, hn::Vec<Wide> odd) {
  Totals totals{};
  hn::StoreU(hn::Sub(pairs, hn::ShiftLeft<16>(odd)), Wide(), totals.data());
  hn::StoreU(odd, Wide(), &totals[totals.size() / 2]);
  return totals;
}

HWY_INLINE hn::Vec<Narrow> load(const uint16_t* samples) {
  return hn::LoadU(Narrow(), samples);
}

HWY_INLINE hn::Vec<Narrow> load(const uint8_t* samples) {
  return hn::PromoteTo(Narrow(), hn::LoadU(hn::Rebind<uint8_t, Narrow>(), samples));
}

/// `rows` is below 2^16, so that no total overflows. `channel` is that of the column's first lane.
template <bool Plain, class T>
void add_column(const T* column, size_t stride, size_t rows, KernelOptions options, std::span<IntegerSums> channels,
                size_t channel) {
  const Narrow d;
  const auto flip = hn::Set(d, options.flip);
  const auto nodata = hn::Set(d, options.nodata);
  const auto heed_nodata = hn::Set(d, options.has_nodata ? 0xFFFF : 0);
  auto min = hn::Set(d, 0xFFFF);
  auto max = hn::Zero(d);
  auto absent = hn::Zero(d);
  auto sum_pairs = hn::Zero(Wide());
  auto sum_odd = sum_pairs;
  auto low_pairs = sum_pairs;  // The squares' low and high 16 bits are summed separately.
  auto low_odd = sum_pairs;
  auto high_pairs = sum_pairs;
  auto high_odd = sum_pairs;

  for (size_t row = 0; row < rows; ++row) {
    auto values = load(column + row * stride);
    if constexpr (Plain) {
      min = hn::Min(min, values);
    } else {
      values = hn::Xor(values, flip);
      const auto left_out = hn::And(hn::VecFromMask(d, hn::Eq(values, nodata)), heed_nodata);
      absent = hn::Sub(absent, left_out);
      min = hn::Min(min, hn::Or(values, left_out));
      values = hn::AndNot(left_out, values);
    }
    max = hn::Max(max, values);
    accumulate(values, sum_pairs, sum_odd);
    accumulate(hn::Mul(values, values), low_pairs, low_odd);
    if constexpr (sizeof(T) == 2) accumulate(hn::MulHigh(values, values), high_pairs, high_odd);
  }

  const Totals sums = totals_of(sum_pairs, sum_odd);
  const Totals lows = totals_of(low_pairs, low_odd);
  const Totals highs = totals_of(high_pairs, high_odd);
  std::array<uint16_t, 32> mins{};
  std::array<uint16_t, 32> maxs{};
  std::array<uint16_t, 32> absents{};
  hn::StoreU(min, d, mins.data());
  hn::StoreU(max, d, maxs.data());
  hn::StoreU(absent, d, absents.data());
  // A channel's lanes are added in registers first, since a small image has few rows.
  for (size_t first = 0; first < std::min(hn::Lanes(d), channels.size()); ++first) {
    uint64_t count = 0;
    uint64_t sum = 0;
    uint64_t squares = 0;
    uint16_t least = 0xFFFF;
    uint16_t most = 0;
    for (size_t lane = first; lane < hn::Lanes(d); lane += channels.size()) {
      const size_t at = lane / 2 + lane % 2 * (sums.size() / 2);
      count += rows - absents[lane];
      sum += sums[at];
      squares += (uint64_t{highs[at]} << 16) + lows[at];
      least = std::min(least, mins[lane]);
      most = std::max(most, maxs[lane]);
    }
    if (count > 0) channels[channel].merge({count, sum, squares, least, most});
    if (++channel == channels.size()) channel = 0;
  }
}

template <class T>
size_t add_rows(std::span<const T> samples, KernelOptions options, std::span<IntegerSums> channels) {
  const size_t lanes = hn::Lanes(Narrow());
  const size_t stride = std::lcm(channels.size(), lanes);
  const size_t rows = samples.size() / stride;  // NOLINT(clang-analyzer-core.DivideZero): there is a channel
  // Few enough rows that they are still in the cache for the next column.
  const size_t max_rows = std::clamp<size_t>((size_t{64} << 10) / (stride * sizeof(T)), 32, 4096);
  const auto add = options.flip == 0 && !options.has_nodata ? add_column<true, T> : add_column<false, T>;
  for (size_t row = 0; row < rows; row += max_rows) {
    for (size_t column = 0; column < stride; column += lanes) {
      add(&samples[row * stride + column], stride, std::min(max_rows, rows - row), options, channels,
          column % channels.size());
    }
  }
  return rows * stride;
}

/// Returns how many pixels filled whole vectors.
size_t add_rgb_products(Bytes pixels, RgbProducts& totals) {
  using Shorts = hn::RebindToSigned<Narrow>;
  using Ints = hn::RebindToSigned<Wide>;
  const hn::Repartition<uint8_t, Narrow> bytes;
  const size_t end = pixels.size() / 3 / hn::Lanes(bytes) * hn::Lanes(bytes);
  constexpr size_t run_pixels = 32768;  // So many products of bytes stay below 2^31.
  for (size_t first = 0; first < end; first += run_pixels) {
    // Three sums and six products. Some targets spread each over two vectors.
    std::array<hn::Vec<Ints>, 9> lower;
    lower.fill(hn::Zero(Ints()));
    auto upper = lower;
    const auto add = [&](size_t i, hn::Vec<Narrow> a, hn::Vec<Narrow> b) HWY_ATTR {
      lower[i] =
          hn::ReorderWidenMulAccumulate(Ints(), hn::BitCast(Shorts(), a), hn::BitCast(Shorts(), b), lower[i], upper[i]);
    };
    for (size_t at = first; at < std::min(end, first + run_pixels); at += hn::Lanes(bytes)) {
      std::array<hn::Vec<decltype(bytes)>, 3> rgb;
      hn::LoadInterleaved3(bytes, &pixels[3 * at], rgb[0], rgb[1], rgb[2]);
      std::array<hn::Vec<Narrow>, 3> even;
      std::array<hn::Vec<Narrow>, 3> odd;
#pragma GCC unroll 3
      for (size_t a = 0; a < 3; ++a) {
        even[a] = hn::And(hn::BitCast(Narrow(), rgb[a]), hn::Set(Narrow(), 0xFF));
        odd[a] = hn::ShiftRight<8>(hn::BitCast(Narrow(), rgb[a]));
        add(a, hn::Add(even[a], odd[a]), hn::Set(Narrow(), 1));
        for (size_t b = 0; b <= a; ++b) {
          add(3 + a * (a + 1) / 2 + b, even[a], even[b]);
          add(3 + a * (a + 1) / 2 + b, odd[a], odd[b]);
        }
      }
    }
#pragma GCC unroll 9
    for (size_t i = 0; i < lower.size(); ++i) {
      const int32_t total = hn::GetLane(hn::SumOfLanes(Ints(), hn::Add(lower[i], upper[i])));
      (i < 3 ? totals.sums[i] : totals.products[i - 3]) += static_cast<uint32_t>(total);
    }
  }
  return end;
}

#endif

size_t add_bytes(std::span<const uint8_t> samples, KernelOptions options, std::span<IntegerSums> channels) {
  return add_rows(samples, options, channels);
}

size_t add_words(std::span<const uint16_t> samples, KernelOptions options, std::span<IntegerSums> channels) {
  return add_rows(samples, options, channels);
}

// The compiler vectorises these two for each target.
void add_each_byte(const uint8_t* __restrict samples, uint16_t* __restrict sums, size_t count) {
  for (size_t i = 0; i < count; ++i) sums[i] = static_cast<uint16_t>(sums[i] + samples[i]);
}

uint64_t sum_words(std::span<const uint16_t> words) {
  return std::accumulate(words.begin(), words.end(), uint64_t{0});
}

}  // namespace pixstat::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pixstat::inline stats {

size_t add_vectors(std::span<const uint8_t> samples, KernelOptions options, std::span<IntegerSums> channels) {
  return PIXSTAT_SIMD(add_bytes)(samples, options, channels);
}

size_t add_vectors(std::span<const uint16_t> samples, KernelOptions options, std::span<IntegerSums> channels) {
  return PIXSTAT_SIMD(add_words)(samples, options, channels);
}

void add_each(Bytes samples, std::span<uint16_t> sums) {
  PIXSTAT_SIMD(add_each_byte)(samples.data(), sums.data(), samples.size());
}

uint64_t sum_of(std::span<const uint16_t> words) {
  return PIXSTAT_SIMD(sum_words)(words);
}

void add_products(Bytes pixels, RgbProducts& totals) {
  totals.count += pixels.size() / 3;
  for (size_t at = 3 * PIXSTAT_SIMD(add_rgb_products)(pixels, totals); at < pixels.size(); at += 3) {
    for (size_t a = 0, place = 0; a < 3; ++a) {
      totals.sums[a] += pixels[at + a];
      for (size_t b = 0; b <= a; ++b) totals.products[place++] += uint64_t{pixels[at + a]} * pixels[at + b];
    }
  }
}

}  // namespace pixstat::inline stats
#endif
