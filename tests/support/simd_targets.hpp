#pragma once

#include <catch2/catch.hpp>
#include <hwy/targets.h>

namespace pixstat::test {

/// Runs `check` once with each instruction set that this CPU has.
template <class Check>
void on_every_target(Check check) {
  struct Restore {
    ~Restore() { hwy::SetSupportedTargetsForTest(0); }
  } const restore;
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    INFO(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    check();
  }
}

}  // namespace pixstat::test
