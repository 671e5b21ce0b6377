#include "core/stats/kernels.hpp"

#include <catch2/catch.hpp>

#include <random>

#include "core/stats/integer_sums.hpp"
#include "tests/support/simd_targets.hpp"

namespace pixstat::test {
namespace {

template <class T>
std::vector<IntegerSums> plain_loop(std::span<const T> samples, std::optional<T> nodata, size_t channels) {
  std::vector<IntegerSums> all(channels);
  for (size_t i = 0; i < samples.size(); ++i) {
    if (samples[i] == nodata) continue;
    const auto value = static_cast<uint32_t>(int64_t{samples[i]} - std::numeric_limits<T>::min());
    IntegerSums& sums = all[i % channels];
    ++sums.count;
    sums.sum += value;
    sums.squares += Uint128{value} * value;
    sums.min = std::min(sums.min, value);
    sums.max = std::max(sums.max, value);
  }
  return all;
}

TEMPLATE_TEST_CASE("every target agrees with a plain loop", "[stats]", uint8_t, int8_t, uint16_t, int16_t, int32_t) {
  using Range = std::numeric_limits<TestType>;
  const size_t channels = GENERATE(1U, 2U, 3U, 4U, 13U, 224U);
  std::mt19937 random(static_cast<unsigned>(channels));
  for (const size_t pixels : {size_t{0}, size_t{1}, size_t{15}, size_t{16}, size_t{17}, size_t{63}, size_t{65},
                              size_t{257}, 140'001 / channels}) {
    std::vector<TestType> values(1 + pixels * channels);
    for (TestType& value : values) value = random() % 8 == 0 ? Range::min() : static_cast<TestType>(random());
    const auto samples = std::span<const TestType>(values).subspan(1);  // Not aligned.
    for (const auto nodata : {std::optional<TestType>(), std::optional(Range::min()), std::optional(Range::max())}) {
      const auto expected = plain_loop(samples, nodata, channels);
      on_every_target([&] {
        std::vector<IntegerSums> sums(channels);
        add_integers(samples, nodata, sums);
        CAPTURE(channels, pixels, nodata.has_value());
        CHECK((sums == expected));
      });
    }
  }
}

TEMPLATE_TEST_CASE("sums past 2^32 do not wrap", "[stats]", uint8_t, uint16_t) {
  constexpr uint64_t white = std::numeric_limits<TestType>::max();
  constexpr uint64_t count = (uint64_t{1} << 32) / white + 1000;
  const std::vector<TestType> samples(count, white);
  on_every_target([&] {
    IntegerSums sums;
    add_integers<TestType>(samples, std::nullopt, {&sums, 1});
    CHECK(static_cast<uint64_t>(sums.sum) == count * white);
    CHECK(static_cast<uint64_t>(sums.squares) == count * white * white);
    CHECK((sums.stats(0).moments.m2 == 0));
  });
}

TEST_CASE("products of RGB bytes equal a plain loop's", "[stats]") {
  const size_t pixels = GENERATE(0U, 1U, 31U, 64U, 1001U, 70'001U);
  const unsigned lowest = GENERATE(0U, 255U);
  std::mt19937 random(lowest);
  std::vector<uint8_t> bytes(3 * pixels);
  for (uint8_t& byte : bytes) byte = static_cast<uint8_t>(lowest | random());
  RgbProducts expected{pixels};
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const uint64_t r = bytes[at];
    const uint64_t g = bytes[at + 1];
    const uint64_t b = bytes[at + 2];
    expected.sums = {expected.sums[0] + r, expected.sums[1] + g, expected.sums[2] + b};
    const std::array products{r * r, g * r, g * g, b * r, b * g, b * b};
    for (size_t i = 0; i < products.size(); ++i) expected.products[i] += products[i];
  }
  on_every_target([&] {
    RgbProducts totals;
    add_products(bytes, totals);
    CHECK(totals.count == pixels);
    CHECK(totals.sums == expected.sums);
    CHECK(totals.products == expected.products);
  });
}

}  // namespace
}  // namespace pixstat::test
