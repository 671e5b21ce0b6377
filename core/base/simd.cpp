#include "core/base/simd.hpp"

namespace pixstat::inline base {

SimdLevel supported_simd_level() {
#ifdef __x86_64__
#define PIXSTAT_HAS(feature) (static_cast<bool>(__builtin_cpu_supports(feature)))
  __builtin_cpu_init();
  if (!PIXSTAT_HAS("sse4.2")) return SimdLevel::baseline;
  if (!PIXSTAT_HAS("avx2") || !PIXSTAT_HAS("bmi") || !PIXSTAT_HAS("bmi2") || !PIXSTAT_HAS("fma"))
    return SimdLevel::sse4;
  const bool has_avx512 = PIXSTAT_HAS("avx512vl") && PIXSTAT_HAS("avx512dq") && PIXSTAT_HAS("avx512bw");
  return has_avx512 ? SimdLevel::avx512 : SimdLevel::avx2;
#else
  return SimdLevel::baseline;
#endif
}

SimdLevel& simd_level() {
  static SimdLevel level = supported_simd_level();
  return level;
}

void clear_wide_registers() {
#ifdef __x86_64__
  if (simd_level() >= SimdLevel::avx2) asm volatile("vzeroupper");
#endif
}

}  // namespace pixstat::inline base
