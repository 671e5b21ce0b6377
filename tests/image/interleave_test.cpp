#include "core/image/interleave.hpp"

#include <catch2/catch.hpp>

#include <algorithm>
#include <random>

#include "tests/support/simd_targets.hpp"

namespace pixstat::test {
namespace {

TEST_CASE("three planes become pixels at any length and alignment", "[image]") {
  const size_t sample_bytes = GENERATE(1U, 2U, 4U, 8U);
  const size_t pixels = GENERATE(1U, 7U, 64U, 131U);
  const size_t plane_bytes = pixels * sample_bytes + 3;
  std::vector<uint8_t> planes(3 * plane_bytes);
  std::ranges::generate(planes, [random = std::mt19937(1)]() mutable { return static_cast<uint8_t>(random()); });
  std::vector<uint8_t> expected;
  for (size_t i = 0; i < 3 * pixels; ++i)
    std::copy_n(&planes[i % 3 * plane_bytes + i / 3 * sample_bytes], sample_bytes, std::back_inserter(expected));
  CAPTURE(sample_bytes, pixels);
  on_every_target([&] {
    std::vector<uint8_t> packed(expected.size());
    interleave_three(planes.data(), plane_bytes, pixels, sample_bytes, packed.data());
    CHECK(packed == expected);
  });
}

}  // namespace
}  // namespace pixstat::test
