// One kernel blends whole rows, which is the vertical pass. For the horizontal pass a strip of rows is transposed, so
// that its columns become rows, and blended by the same kernel. That serves any number of channels.
#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/simd.hpp"
#include "core/image/resample.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/image/resample_bytes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace pixstat::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// As in Pillow: the bits that remain of 32 after a byte and a kernel's overshoot.
constexpr int fraction_bits = 22;
constexpr size_t tile = 16;
constexpr size_t strip_rows = 2 * tile;

/// An axis's weights in fixed point, one after the other.
class FixedTaps {
 public:
  explicit FixedTaps(const Taps& taps) {
    starts_.reserve(taps.kept().count + 1);
    for (size_t i = 0; i < taps.kept().count; ++i) {
      for (const double weight : taps.weights(i)) {
        weights_.push_back(static_cast<int32_t>(std::copysign(0.5, weight) + weight * (1 << fraction_bits)));
      }
      starts_.push_back(weights_.size());
    }
  }

  std::span<const int32_t> of(size_t index) const {
    return {&weights_[starts_[index]], starts_[index + 1] - starts_[index]};
  }

 private:
  std::vector<int32_t> weights_;
  std::vector<size_t> starts_{0};
};

/// Reads and writes up to the next multiple of 32 bytes.
HWY_INLINE void blend(const uint8_t* HWY_RESTRICT rows, size_t stride, std::span<const int32_t> weights,
                      uint8_t* HWY_RESTRICT blended, size_t size) {
  const hn::CappedTag<int32_t, 16> wide;
  const hn::Rebind<uint8_t, decltype(wide)> narrow;
  constexpr size_t lanes = hn::MaxLanes(wide);
  for (size_t at = 0; at < size; at += strip_rows) {
    std::array<hn::Vec<decltype(wide)>, strip_rows / lanes> sums;
    sums.fill(hn::Set(wide, 1 << (fraction_bits - 1)));
    const uint8_t* row = rows + at;
    for (const int32_t weight : weights) {
      const auto factor = hn::Set(wide, weight);
#pragma GCC unroll 8
      for (size_t i = 0; i < sums.size(); ++i)
        sums[i] = hn::Add(sums[i], hn::Mul(hn::PromoteTo(wide, hn::LoadU(narrow, row + i * lanes)), factor));
      row += stride;
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < sums.size(); ++i)
      hn::StoreU(hn::DemoteTo(narrow, hn::ShiftRight<fraction_bits>(sums[i])), narrow, blended + at + i * lanes);
  }
}

/// A tile of 16 by 16 bytes, of whose rows only the first `height` exist.
HWY_INLINE void transpose(const uint8_t* HWY_RESTRICT from, size_t from_stride, size_t height, uint8_t* HWY_RESTRICT to,
                          size_t to_stride) {
#if HWY_TARGET == HWY_SCALAR
  for (size_t y = 0; y < std::min(height, tile); ++y) {
    for (size_t x = 0; x < tile; ++x) to[x * to_stride + y] = from[y * from_stride + x];
  }
#else
  const hn::Full128<uint8_t> d;
  std::array<hn::Vec<decltype(d)>, tile> lines;
  for (size_t y = 0; y < tile; ++y) lines[y] = hn::LoadU(d, from + std::min(y, height - 1) * from_stride);
#pragma GCC unroll 4
  for (int round = 0; round < 4; ++round) {  // Each perfect shuffle moves one bit of the row's number to the column's.
    const auto before = lines;
#pragma GCC unroll 8
    for (size_t i = 0; i < tile / 2; ++i) {
      lines[2 * i] = hn::InterleaveLower(d, before[i], before[i + tile / 2]);
      lines[2 * i + 1] = hn::InterleaveUpper(d, before[i], before[i + tile / 2]);
    }
  }
  for (size_t x = 0; x < tile; ++x) hn::StoreU(lines[x], d, to + x * to_stride);
#endif
}

size_t padded(size_t size) {
  return (size + strip_rows - 1) / strip_rows * strip_rows;
}

/// The rows that `down` reaches, resized across. Their number and their length are padded.
Buffer resize_across(const Raster& source, const Taps& across, Span rows) {
  const size_t channels = source.channels;
  const size_t from_bytes = across.reach().count * channels;
  const size_t to_bytes = padded(across.kept().count * channels);
  const size_t column_bytes = channels * strip_rows;
  const FixedTaps weights(across);
  Buffer columns(padded(from_bytes) * strip_rows);
  Buffer blended(to_bytes * strip_rows);
  Buffer resized(padded(rows.count) * to_bytes);

  for (size_t strip = 0; strip < rows.count; strip += strip_rows) {
    for (size_t y = strip; y < std::min(strip + strip_rows, rows.count); y += tile) {
      const uint8_t* const from = source.at(across.reach().first, rows.first + y);
      const size_t stride = source.row_bytes();
      for (size_t x = 0; x < from_bytes; x += tile) {
        transpose(from + x, stride, rows.count - y, columns.data() + x * strip_rows + y - strip, strip_rows);
      }
    }
    for (size_t x = 0; x < across.kept().count; ++x) {
      blend(columns.data() + (across.first(x) - across.reach().first) * column_bytes, column_bytes, weights.of(x),
            blended.data() + x * column_bytes, column_bytes);
    }
    for (size_t y = 0; y < strip_rows; y += tile) {
      for (size_t x = 0; x < to_bytes; x += tile) {
        transpose(blended.data() + x * strip_rows + y, strip_rows, tile, resized.data() + (strip + y) * to_bytes + x,
                  to_bytes);
      }
    }
  }
  return resized;
}

void resample_rows(const Raster& source, const Taps& across, const Taps& down, Raster& result) {
  Buffer rows = resize_across(source, across, down.reach());
  const size_t row_bytes = result.row_bytes();
  const size_t stride = padded(row_bytes);
  const FixedTaps weights(down);
  for (size_t y = 0; y < down.kept().count; ++y) {
    blend(rows.data() + (down.first(y) - down.reach().first) * stride, stride, weights.of(y),
          result.buffer.data() + y * row_bytes, row_bytes);
  }
}

}  // namespace pixstat::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pixstat::inline image {

Raster resample_bytes(const Raster& source, const Taps& across, const Taps& down) {
  Raster result(across.kept(), down.kept(), source.channels, source.type);
  PIXSTAT_SIMD(resample_rows)(source, across, down, result);
  return result;
}

}  // namespace pixstat::inline image
#endif
