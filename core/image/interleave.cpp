#include "core/image/interleave.hpp"

#include <bit>
#include <cstring>

#include "core/base/simd.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/image/interleave.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace pixstat::HWY_NAMESPACE {

template <class Sample>
void interleave_samples(const uint8_t* first, size_t plane_bytes, size_t pixels, uint8_t* packed) {
  const size_t end = pixels * sizeof(Sample);
  size_t at = 0;
#if HWY_TARGET != HWY_SCALAR
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::ScalableTag<Sample> samples;
  const hn::Repartition<uint8_t, decltype(samples)> bytes;  // The samples need not be aligned.
  for (; at + hn::Lanes(bytes) <= end; at += hn::Lanes(bytes)) {
    hn::StoreInterleaved3(hn::BitCast(samples, hn::LoadU(bytes, first + at)),
                          hn::BitCast(samples, hn::LoadU(bytes, first + plane_bytes + at)),
                          hn::BitCast(samples, hn::LoadU(bytes, first + 2 * plane_bytes + at)), samples,
                          reinterpret_cast<Sample*>(packed + 3 * at));
  }
#endif
  for (; at < end; at += sizeof(Sample)) {
    for (size_t plane = 0; plane < 3; ++plane)
      std::memcpy(packed + 3 * at + plane * sizeof(Sample), first + plane * plane_bytes + at, sizeof(Sample));
  }
}

void interleave_planes(const uint8_t* first, size_t plane_bytes, size_t pixels, size_t sample_bytes, uint8_t* packed) {
  constexpr std::array by_size{interleave_samples<uint8_t>, interleave_samples<uint16_t>, interleave_samples<uint32_t>,
                               interleave_samples<uint64_t>};
  by_size.at(static_cast<size_t>(std::countr_zero(sample_bytes)))(first, plane_bytes, pixels, packed);
}

}  // namespace pixstat::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace pixstat::inline image {

void interleave_three(const uint8_t* first, size_t plane_bytes, size_t pixels, size_t sample_bytes, uint8_t* packed) {
  PIXSTAT_SIMD(interleave_planes)(first, plane_bytes, pixels, sample_bytes, packed);
}

}  // namespace pixstat::inline image
#endif
