#pragma once

#include <array>
#include <cstddef>

/// Chooses among the versions of a kernel that Highway has compiled. Highway's own dispatch is in its shared library,
/// which spends 4 ms on timing the clock whenever it is loaded.
namespace pixstat::inline base {

enum class SimdLevel { baseline, sse4, avx2, avx512 };

SimdLevel supported_simd_level();
/// The supported one, unless a test has lowered it.
SimdLevel& simd_level();

/// xxHash and ISA-L return with the upper halves of the AVX registers in use. Until those are cleared, each SSE
/// instruction waits for the last one that wrote its register, and a loop can take four times as long.
void clear_wide_registers();

/// `wider` has the other levels in order, and null for one that was not compiled.
template <class Function>
Function* kernel_for_this_cpu(Function* baseline, const std::array<Function*, 3>& wider) {
  for (auto level = static_cast<size_t>(simd_level()); level > 0; --level) {
    if (wider[level - 1] != nullptr) return wider[level - 1];
  }
  return baseline;
}

}  // namespace pixstat::inline base

#define PIXSTAT_SIMD(kernel)                        \
  kernel_for_this_cpu(&HWY_STATIC_DISPATCH(kernel), \
                      {HWY_CHOOSE_SSE4(kernel), HWY_CHOOSE_AVX2(kernel), HWY_CHOOSE_AVX3(kernel)})
