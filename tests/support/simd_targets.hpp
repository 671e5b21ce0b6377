#pragma once

#include <catch2/catch.hpp>

#include "core/base/simd.hpp"

namespace pixstat::test {

/// Runs `check` once with each instruction set that this CPU has.
template <class Check>
void on_every_target(Check check) {
  struct Restore {
    ~Restore() { simd_level() = supported_simd_level(); }
  } const restore;
  for (int level = 0; level <= static_cast<int>(supported_simd_level()); ++level) {
    CAPTURE(level);
    simd_level() = static_cast<SimdLevel>(level);
    check();
  }
}

}  // namespace pixstat::test
