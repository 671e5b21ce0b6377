#include "core/formats/images/fast_jpeg/kernels.hpp"

#include <algorithm>
#include <cstring>

#include "core/base/simd.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/formats/images/fast_jpeg/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace pixstat::fast_jpeg::HWY_NAMESPACE {

// The code relies on how x86 and NEON pack lanes, which Highway leaves open.
#if !(HWY_ARCH_X86 || HWY_ARCH_ARM_A64) || HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128

bool has_kernels() {
  return false;
}

bool inverse_dct(const uint16_t*, size_t, std::span<const BlockRoute>) {
  return false;
}

void to_rgb(const Frame&, const uint8_t*, ChromaRows, ChromaRows, size_t, uint8_t*) {}

#else

namespace hn = hwy::HWY_NAMESPACE;

using Shorts = hn::CappedTag<int16_t, 32>;
using Ints = hn::Repartition<int32_t, Shorts>;
using Chars = hn::Repartition<uint8_t, Shorts>;
using HalfChars = hn::Rebind<uint8_t, Shorts>;
using ShortVec = hn::Vec<Shorts>;
using IntVec = hn::Vec<Ints>;

/// The IDCT has one block in each 128 bits of a vector.
constexpr size_t blocks_at_once = hn::MaxLanes(Shorts()) / block_side;

bool has_kernels() {
  return true;
}

HWY_INLINE ShortVec pair_of(int16_t first, int16_t second) {
  return hn::BitCast(Shorts(), hn::Set(Ints(), second * 65536 + static_cast<uint16_t>(first)));
}

/// Multiplies, and adds each two neighbours.
HWY_INLINE IntVec dot(ShortVec pairs, ShortVec weights) {
  IntVec second = hn::Zero(Ints());
  const IntVec first = hn::ReorderWidenMulAccumulate(Ints(), pairs, weights, hn::Zero(Ints()), second);
  return hn::RearrangeToOddPlusEven(first, second);
}

/// libjpeg's butterflies round only at their end, so they multiply out to this matrix: for the first four outputs, the
/// weight of each frequency. The last four are their mirror image, with the odd frequencies negated.
constexpr std::array<std::array<int16_t, 8>, 4> basis{{{8192, 11363, 10703, 9633, 8192, 6437, 4433, 2260},
                                                       {8192, 9633, 4433, -2259, -8192, -11362, -10704, -6436},
                                                       {8192, 6437, -4433, -11362, -8192, 2261, 10704, 9633},
                                                       {8192, 2260, -10703, -6436, 8192, 9633, -4433, -11363}}};
/// Frequency f is multiplied together with f + 2: two pairs of even ones, and two of odd ones.
constexpr std::array<size_t, 4> paired{0, 4, 1, 5};

using Block = std::array<ShortVec, block_side>;
using ByteShuffle = std::array<uint8_t, 16>;
constexpr uint8_t no_byte = 0x80;

/// Picks from one eighth of a zigzag block what it has of two paired rows, interleaved, in four columns.
constexpr ByteShuffle unzigzag_shuffle(size_t eighth, size_t row, size_t column) {
  ByteShuffle shuffle{};
  for (size_t byte = 0; byte < shuffle.size(); ++byte) {
    const size_t position = zigzag_position[(row + byte / 2 % 2 * 2) * block_side + column + byte / 4];
    shuffle[byte] = position / 8 == eighth ? static_cast<uint8_t>(position % 8 * 2 + byte % 2) : no_byte;
  }
  return shuffle;
}

template <size_t Row, size_t Column, size_t Eighth = 0>
HWY_INLINE ShortVec unzigzag(const Block& zigzag) {
  if constexpr (Eighth == block_side) {
    return hn::Zero(Shorts());
  } else {
    alignas(16) static constexpr ByteShuffle shuffle = unzigzag_shuffle(Eighth, Row, Column);
    const ShortVec others = unzigzag<Row, Column, Eighth + 1>(zigzag);
    if constexpr (*std::ranges::min_element(shuffle) == no_byte) return others;
    const auto indices = hn::BitCast(Shorts(), hn::LoadDup128(Chars(), shuffle.data()));
    return hn::Or(others, hn::TableLookupBytesOr0(zigzag[Eighth], indices));
  }
}

/// The vertical pass, for four columns. Returns their eight rows.
template <size_t Column>
HWY_INLINE std::array<IntVec, block_side> transform_columns(const Block& zigzag) {
  const std::array pairs{unzigzag<paired[0], Column>(zigzag), unzigzag<paired[1], Column>(zigzag),
                         unzigzag<paired[2], Column>(zigzag), unzigzag<paired[3], Column>(zigzag)};
  std::array<IntVec, block_side> rows{};
#pragma GCC unroll 4
  for (size_t y = 0; y < basis.size(); ++y) {
    const IntVec even = hn::Add(hn::Add(dot(pairs[0], pair_of(basis[y][0], basis[y][2])), hn::Set(Ints(), 1 << 10)),
                                dot(pairs[1], pair_of(basis[y][4], basis[y][6])));
    const IntVec odd =
        hn::Add(dot(pairs[2], pair_of(basis[y][1], basis[y][3])), dot(pairs[3], pair_of(basis[y][5], basis[y][7])));
    rows[y] = hn::ShiftRight<11>(hn::Add(even, odd));
    rows[block_side - 1 - y] = hn::ShiftRight<11>(hn::Sub(even, odd));
  }
  return rows;
}

/// What the frequencies F and F + 2 of a row add to its first four pixels.
template <size_t F>
HWY_INLINE IntVec share_of(ShortVec row) {
  alignas(16) static constexpr std::array<int16_t, 8> weights{basis[0][F],     basis[0][F + 2], basis[1][F],
                                                              basis[1][F + 2], basis[2][F],     basis[2][F + 2],
                                                              basis[3][F],     basis[3][F + 2]};
  constexpr auto bytes_of_lane = [](size_t lane) { return static_cast<int16_t>(lane * 0x0202 + 0x0100); };
  return dot(hn::TableLookupBytes(row, pair_of(bytes_of_lane(F), bytes_of_lane(F + 2))),
             hn::LoadDup128(Shorts(), weights.data()));
}

/// The horizontal pass.
HWY_INLINE hn::Vec<HalfChars> transform_row(ShortVec row) {
  const IntVec centre = hn::Set(Ints(), (128 << 18) + (1 << 17));
  const IntVec even = hn::Add(hn::Add(share_of<paired[0]>(row), centre), share_of<paired[1]>(row));
  const IntVec odd = hn::Add(share_of<paired[2]>(row), share_of<paired[3]>(row));
  const IntVec left = hn::ShiftRight<18>(hn::Add(even, odd));
  const IntVec right = hn::Shuffle0123(hn::ShiftRight<18>(hn::Sub(even, odd)));
  return hn::DemoteTo(HalfChars(), hn::ReorderDemote2To(Shorts(), left, right));
}

/// Rows have room for the MCUs past the last.
HWY_INLINE void store_row(hn::Vec<HalfChars> samples, uint8_t* row, size_t mcu_stride) {
  if (mcu_stride == block_side) return hn::StoreU(samples, HalfChars(), row);
  std::array<uint8_t, blocks_at_once * block_side> pixels{};
  hn::StoreU(samples, HalfChars(), pixels.data());
  for (size_t i = 0; i < blocks_at_once; ++i) std::memcpy(row + i * mcu_stride, &pixels[i * block_side], block_side);
}

/// For each part of a vector, its MCU.
using McuNumbers = std::array<size_t, blocks_at_once>;

template <class D>
HWY_INLINE hn::Vec<D> load_eighths(D d, const uint16_t* eighth, const size_t* mcus, size_t mcu_slots) {
  if constexpr (hn::MaxLanes(D()) == block_side) {
    return hn::LoadU(d, reinterpret_cast<const int16_t*>(eighth + *mcus * mcu_slots));
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_eighths(half, eighth, mcus + hn::MaxLanes(half) / block_side, mcu_slots),
                       load_eighths(half, eighth, mcus, mcu_slots));
  }
}

bool inverse_dct(const uint16_t* slots, size_t mcus, std::span<const BlockRoute> routes) {
  const size_t mcu_slots = routes.size() * block_slots;
  ShortVec magnitudes = hn::Zero(Shorts());
  for (size_t first = 0; first < mcus; first += blocks_at_once) {
    McuNumbers numbers{};
    for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = std::min(first + i, mcus - 1);
    for (size_t block = 0; block < routes.size(); ++block) {
      const BlockRoute route = routes[block];
      Block zigzag{};
#pragma GCC unroll 8
      for (size_t i = 0; i < block_side; ++i) {
        const ShortVec biased = load_eighths(Shorts(), slots + block * block_slots + i * 8, numbers.data(), mcu_slots);
        zigzag[i] = hn::Mul(hn::Sub(biased, hn::Set(Shorts(), static_cast<int16_t>(route.bias))),
                            hn::LoadDup128(Shorts(), reinterpret_cast<const int16_t*>(route.quantizers) + i * 8));
      }
      const auto left = transform_columns<0>(zigzag);
      const auto right = transform_columns<4>(zigzag);
#pragma GCC unroll 8
      for (size_t y = 0; y < block_side; ++y) {
        const ShortVec row = hn::ReorderDemote2To(Shorts(), left[y], right[y]);
        magnitudes = hn::Or(magnitudes, hn::Abs(row));
        store_row(transform_row(row), route.pixels + y * route.row_stride + first * route.mcu_stride, route.mcu_stride);
      }
    }
  }
  // A real image stays near 2^12 between the passes. Below 2^14, no sum of two overflows 16 bits in either of them.
  return hn::AllTrue(Shorts(), hn::Eq(hn::ShiftRight<14>(magnitudes), hn::Zero(Shorts())));
}

/// Two vectors of samples: those at even and at odd columns. Splitting and joining bytes this way needs no shuffle.
struct Columns {
  ShortVec even;
  ShortVec odd;
};

HWY_INLINE Columns split(const uint8_t* samples) {
  const hn::RebindToUnsigned<Shorts> words;
  const auto both = hn::BitCast(words, hn::LoadU(Chars(), samples));
  return {hn::BitCast(Shorts(), hn::And(both, hn::Set(words, 0xFF))), hn::BitCast(Shorts(), hn::ShiftRight<8>(both))};
}

HWY_INLINE ShortVec clamp_to_byte(ShortVec values) {
  return hn::Min(hn::Max(values, hn::Zero(Shorts())), hn::Set(Shorts(), 255));
}

HWY_INLINE hn::Vec<Chars> join(ShortVec even, ShortVec odd) {
  return hn::BitCast(Chars(), hn::Or(clamp_to_byte(even), hn::ShiftLeft<8>(clamp_to_byte(odd))));
}

HWY_INLINE ShortVec thrice(ShortVec values) {
  return hn::Add(hn::Add(values, values), values);
}

template <size_t Down>
HWY_INLINE ShortVec blend_rows(ChromaRows rows, ptrdiff_t x) {
  const ShortVec nearer = hn::PromoteTo(Shorts(), hn::LoadU(HalfChars(), rows.nearer + x));
  if constexpr (Down == 1) return nearer;
  return hn::Add(thrice(nearer), hn::PromoteTo(Shorts(), hn::LoadU(HalfChars(), rows.farther + x)));
}

/// The chroma of the pixels from `x` on, less 128.
template <size_t Across, size_t Down>
HWY_INLINE Columns chroma_at(ChromaRows rows, size_t x) {
  if constexpr (Across == 1) {
    const Columns chroma = split(rows.nearer + x);
    return {hn::Sub(chroma.even, hn::Set(Shorts(), 128)), hn::Sub(chroma.odd, hn::Set(Shorts(), 128))};
  } else {
    // libjpeg rounds even and odd columns differently, so that neither direction is favoured.
    constexpr int shift = 2 * Down;
    const ShortVec even_addend = hn::Set(Shorts(), (Down == 1 ? 1 : 8) - (128 << shift));
    const ShortVec odd_addend = hn::Set(Shorts(), (Down == 1 ? 2 : 7) - (128 << shift));
    const auto at = static_cast<ptrdiff_t>(x / 2);
    const ShortVec own = thrice(blend_rows<Down>(rows, at));
    return {hn::ShiftRight<shift>(hn::Add(hn::Add(own, blend_rows<Down>(rows, at - 1)), even_addend)),
            hn::ShiftRight<shift>(hn::Add(hn::Add(own, blend_rows<Down>(rows, at + 1)), odd_addend))};
  }
}

/// libjpeg's factors have 16 fractional bits. For red and blue, 15 give the same result at all 256 values.
HWY_INLINE std::array<ShortVec, 3> rgb_of(ShortVec luma, ShortVec blue, ShortVec red) {
  const ShortVec weights = pair_of(-22554, 65536 - 46802);
  const IntVec half = hn::Set(Ints(), 1 << 15);
  const IntVec lower = hn::Add(dot(hn::InterleaveLower(Shorts(), blue, red), weights), half);
  const IntVec upper = hn::Add(dot(hn::InterleaveUpper(Shorts(), blue, red), weights), half);
  const ShortVec green = hn::ReorderDemote2To(Shorts(), hn::ShiftRight<16>(lower), hn::ShiftRight<16>(upper));
  return {hn::Add(hn::Add(luma, red), hn::MulFixedPoint15(red, hn::Set(Shorts(), (91881 - 65536) / 2))),
          hn::Add(hn::Sub(luma, red), green),
          hn::Add(hn::Add(luma, blue), hn::MulFixedPoint15(blue, hn::Set(Shorts(), (116130 - 65536) / 2)))};
}

template <size_t Across, size_t Down>
void convert_row(const uint8_t* luma_row, ChromaRows blue_rows, ChromaRows red_rows, size_t width, uint8_t* rgb) {
  for (size_t x = 0; x < width; x += hn::Lanes(Chars())) {
    const Columns luma = split(luma_row + x);
    const Columns blue = chroma_at<Across, Down>(blue_rows, x);
    const Columns red = chroma_at<Across, Down>(red_rows, x);
    const auto even = rgb_of(luma.even, blue.even, red.even);
    const auto odd = rgb_of(luma.odd, blue.odd, red.odd);
    hn::StoreInterleaved3(join(even[0], odd[0]), join(even[1], odd[1]), join(even[2], odd[2]), Chars(), rgb + 3 * x);
  }
}

void to_rgb(const Frame& frame, const uint8_t* luma, ChromaRows blue, ChromaRows red, size_t width, uint8_t* rgb) {
  if (frame.luma_down == 2) return convert_row<2, 2>(luma, blue, red, width, rgb);
  if (frame.luma_across == 2) return convert_row<2, 1>(luma, blue, red, width, rgb);
  convert_row<1, 1>(luma, blue, red, width, rgb);
}

#endif

}  // namespace pixstat::fast_jpeg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pixstat::fast_jpeg {

bool has_kernels() {
  return PIXSTAT_SIMD(has_kernels)();
}

bool inverse_dct(const uint16_t* slots, size_t mcus, std::span<const BlockRoute> routes) {
  return PIXSTAT_SIMD(inverse_dct)(slots, mcus, routes);
}

void to_rgb(const Frame& frame, const uint8_t* luma, ChromaRows blue, ChromaRows red, size_t width, uint8_t* rgb) {
  PIXSTAT_SIMD(to_rgb)(frame, luma, blue, red, width, rgb);
}

}  // namespace pixstat::fast_jpeg
#endif
