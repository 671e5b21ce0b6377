// Sub, Average and Paeth predict each pixel from the one before it, so a row is a chain. A pixel's bytes go through
// it side by side, in one vector.
#include "core/formats/images/png_filter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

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

template <Filter Kind>
void follow_chain(const uint8_t* filtered, const uint8_t* above_row, uint8_t* restored, size_t row_bytes,
                  size_t pixel_bytes) {
  const Pixel low_byte = hn::Set(Words(), 0xFF);
  for (size_t first = 0; first < pixel_bytes; first += hn::Lanes(Words())) {
    Pixel left = hn::Zero(Words());
    Pixel corner = left;
    for (size_t i = first; i < row_bytes; i += pixel_bytes) {
      Pixel prediction = left;
      if constexpr (Kind == average) prediction = hn::ShiftRight<1>(hn::Add(left, load(above_row + i)));
      if constexpr (Kind == paeth) {
        const Pixel above = load(above_row + i);
        prediction = paeth_prediction(left, above, corner);
        corner = above;
      }
      left = hn::And(hn::Add(load(filtered + i), prediction), low_byte);
      hn::StoreU(hn::DemoteTo(Octets(), left), Octets(), restored + i);  // The next pixel overwrites the spare lanes.
    }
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

/// Paeth's latency is so long that a second row, which takes the first's pixels from registers, adds almost no time.
void follow_two_paeth_chains(const uint8_t* filtered, const uint8_t* above_row, uint8_t* restored, size_t row_bytes,
                             size_t pixel_bytes) {
  const Pixel low_byte = hn::Set(Words(), 0xFF);
  uint8_t* const second = restored + row_bytes;
  Pixel corner = hn::Zero(Words());
  Pixel upper = corner;
  Pixel lower = corner;
  size_t i = 0;
  const auto follow_to = [&](size_t end) HWY_ATTR {
    for (; i < end; i += pixel_bytes) {
      const Pixel above = load(above_row + i);
      const Pixel next = hn::And(hn::Add(load(filtered + i), paeth_prediction(upper, above, corner)), low_byte);
      lower = hn::And(hn::Add(load(filtered + 1 + row_bytes + i), paeth_prediction(lower, next, upper)), low_byte);
      upper = next;
      corner = above;
      hn::StoreU(hn::DemoteTo(Octets(), upper), Octets(), restored + i);
      hn::StoreU(hn::DemoteTo(Octets(), lower), Octets(), second + i);
    }
  };
  // The first row's last spare lanes fall on the second's start.
  follow_to(row_bytes - 8);
  std::array<uint8_t, 8> start{};
  std::memcpy(start.data(), second, start.size());
  follow_to(row_bytes);
  std::memcpy(second, start.data(), start.size());
}

bool unfilter_one(uint8_t filter, const uint8_t* filtered, const uint8_t* above, uint8_t* restored, size_t row_bytes,
                  size_t pixel_bytes) {
  switch (filter) {
    case none:
      std::memcpy(restored, filtered, row_bytes);
      return true;
    case up:
      for (size_t i = 0; i < row_bytes; ++i) restored[i] = static_cast<uint8_t>(filtered[i] + above[i]);
      return true;
    case sub:
      if (pixel_bytes == 3) {
        for (size_t i = add_up_rgb(filtered, restored, row_bytes); i < row_bytes; ++i) {
          restored[i] = static_cast<uint8_t>(filtered[i] + (i < 3 ? 0 : restored[i - 3]));
        }
      } else {
        follow_chain<sub>(filtered, above, restored, row_bytes, pixel_bytes);
      }
      return true;
    case average:
      follow_chain<average>(filtered, above, restored, row_bytes, pixel_bytes);
      return true;
    case paeth:
      follow_chain<paeth>(filtered, above, restored, row_bytes, pixel_bytes);
      return true;
    default:
      return false;
  }
}

void unfilter(const uint8_t* filtered, uint8_t* rows, size_t height, size_t row_bytes, size_t pixel_bytes) {
  const bool can_pair = row_bytes >= 16 && pixel_bytes <= hn::Lanes(Words());
  for (size_t y = 0; y < height; ++y) {
    const uint8_t* const row = filtered + y * (1 + row_bytes);
    uint8_t* const above = rows + y * row_bytes;
    if (can_pair && y + 1 < height && row[0] == paeth && row[1 + row_bytes] == paeth) {
      follow_two_paeth_chains(row + 1, above, above + row_bytes, row_bytes, pixel_bytes);
      ++y;
    } else if (!unfilter_one(row[0], row + 1, above, above + row_bytes, row_bytes, pixel_bytes)) {
      throw BadImage(ProblemKind::corrupt, fmt::format("a row has the unknown filter {}", row[0]));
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
