// Sub, Average and Paeth predict each pixel from the one before it, so a row is a chain. A pixel's bytes go through
// it side by side, in one vector.
#include "core/formats/images/png_filter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/simd.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/formats/images/png_filter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace pixstat::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

enum Filter : uint8_t { none, sub, up, average, paeth };

/// Eight lanes hold the widest pixel; the scalar target has one, and takes a pixel's bytes in turn.
using Words = hn::CappedTag<int16_t, 8>;
using Octets = hn::Rebind<uint8_t, Words>;
using Pixel = hn::Vec<Words>;

HWY_INLINE Pixel load(const uint8_t* bytes) {
  return hn::PromoteTo(Words(), hn::LoadU(Octets(), bytes));
}

/// Whichever neighbour is nearest to left + above - corner. Only a corner between the other two can win, and where it
/// lies between them decides, which needs no absolute values and keeps the chain short.
HWY_INLINE Pixel paeth_prediction(Pixel left, Pixel above, Pixel corner) {
  const Pixel low = hn::Min(left, above);
  const Pixel high = hn::Max(left, above);
  const Pixel pivot = hn::Sub(hn::Sub(hn::Add(corner, hn::Add(corner, corner)), above), left);
  return hn::IfThenElse(hn::Gt(pivot, low), hn::IfThenElse(hn::Gt(high, pivot), corner, low), high);
}

HWY_INLINE Pixel prediction_of(uint8_t filter, Pixel left, Pixel above, Pixel corner) {
  if (filter == paeth) return paeth_prediction(left, above, corner);
  if (filter == average) return hn::ShiftRight<1>(hn::Add(left, above));
  if (filter == sub) return left;
  return filter == up ? above : hn::Zero(Words());
}

/// A chain's latency is so long that further rows, which take the pixels above from registers, add little time. More
/// than one row needs rows of at least 16 bytes.
template <size_t Rows>
void follow_chains(const uint8_t* filtered, uint8_t* above_row, size_t row_bytes, size_t pixel_bytes) {
  const Pixel low_byte = hn::Set(Words(), 0xFF);
  const auto restored = [&](size_t row) { return above_row + (row + 1) * row_bytes; };
  std::array<uint8_t, Rows> filters{};
  for (size_t row = 0; row < Rows; ++row) filters[row] = filtered[row * (1 + row_bytes)];
  for (size_t first = 0; first < pixel_bytes; first += hn::Lanes(Words())) {
    // The pixels on the left, from the row above on.
    std::array<Pixel, Rows + 1> lefts;
    lefts.fill(hn::Zero(Words()));
    size_t i = first;
    const auto follow_to = [&](size_t end) HWY_ATTR __attribute__((always_inline)) {
      for (; i < end; i += pixel_bytes) {
        Pixel corner = std::exchange(lefts[0], load(above_row + i));
#pragma GCC unroll 4
        for (size_t row = 0; row < Rows; ++row) {
          const Pixel prediction = prediction_of(filters[row], lefts[row + 1], lefts[row], corner);
          const Pixel pixel = hn::And(hn::Add(load(filtered + row * (1 + row_bytes) + 1 + i), prediction), low_byte);
          corner = std::exchange(lefts[row + 1], pixel);
          // The next pixel overwrites the spare lanes.
          hn::StoreU(hn::DemoteTo(Octets(), pixel), Octets(), restored(row) + i);
        }
      }
    };
    // A row's last spare lanes fall on the start of the next.
    follow_to(row_bytes - std::min<size_t>(row_bytes, 8));
    std::array<uint64_t, Rows> starts{};
    for (size_t row = 1; row < Rows; ++row) std::memcpy(&starts[row], restored(row), sizeof starts[row]);
    follow_to(row_bytes);
    for (size_t row = 1; row < Rows; ++row) std::memcpy(restored(row), &starts[row], sizeof starts[row]);
  }
}

/// Sub is a running sum, which takes four RGB pixels in two doubling steps. Returns how many bytes that restored.
size_t add_up_rgb([[maybe_unused]] const uint8_t* filtered, [[maybe_unused]] uint8_t* restored,
                  [[maybe_unused]] size_t row_bytes) {
  size_t i = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::Full128<uint8_t> d;
  constexpr std::array<uint8_t, 16> last_pixel{9, 10, 11, 9, 10, 11, 9, 10, 11, 9, 10, 11};
  auto sums = hn::Zero(d);
  for (; i + 16 <= row_bytes; i += 12) {
    auto pixels = hn::LoadU(d, filtered + i);
    pixels = hn::Add(pixels, hn::ShiftLeftBytes<3>(d, pixels));
    pixels = hn::Add(pixels, hn::ShiftLeftBytes<6>(d, pixels));
    sums = hn::Add(pixels, hn::TableLookupBytes(sums, hn::LoadU(d, last_pixel.data())));
    hn::StoreU(sums, d, restored + i);
  }
#endif
  return i;
}

bool is_chain(uint8_t filter, size_t pixel_bytes) {
  return filter == average || filter == paeth || (filter == sub && pixel_bytes != 3);
}

void restore_at_once(uint8_t filter, const uint8_t* filtered, uint8_t* above, size_t row_bytes) {
  uint8_t* const restored = above + row_bytes;
  if (filter == none) {
    std::memcpy(restored, filtered, row_bytes);
  } else if (filter == up) {
    for (size_t i = 0; i < row_bytes; ++i) restored[i] = static_cast<uint8_t>(filtered[i] + above[i]);
  } else {
    for (size_t i = add_up_rgb(filtered, restored, row_bytes); i < row_bytes; ++i)
      restored[i] = static_cast<uint8_t>(filtered[i] + (i < 3 ? 0 : restored[i - 3]));
  }
}

void unfilter(const uint8_t* filtered, uint8_t* rows, size_t height, size_t row_bytes, size_t pixel_bytes) {
  constexpr std::array followers{follow_chains<1>, follow_chains<2>, follow_chains<3>, follow_chains<4>};
  const auto row_at = [&](size_t y) { return filtered + y * (1 + row_bytes); };
  for (size_t y = 0; y < height; ++y) {
    if (*row_at(y) > paeth)
      throw BadImage(ProblemKind::corrupt, fmt::format("a row has the unknown filter {}", *row_at(y)));
  }
  for (size_t y = 0, count = 0; y < height; y += count) {
    const bool begins_chain = is_chain(*row_at(y), pixel_bytes);
    count = begins_chain && row_bytes >= 16 ? std::min(followers.size(), height - y) : 1;
    while (count > 1 && !is_chain(*row_at(y + count - 1), pixel_bytes)) --count;
    if (begins_chain) {
      followers[count - 1](row_at(y), rows + y * row_bytes, row_bytes, pixel_bytes);
    } else {
      restore_at_once(*row_at(y), row_at(y) + 1, rows + y * row_bytes, row_bytes);
    }
  }
}

}  // namespace pixstat::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pixstat::inline formats {

void unfilter_rows(const uint8_t* filtered, uint8_t* rows, size_t height, size_t row_bytes, size_t pixel_bytes) {
  PIXSTAT_SIMD(unfilter)(filtered, rows, height, row_bytes, pixel_bytes);
}

}  // namespace pixstat::inline formats
#endif
