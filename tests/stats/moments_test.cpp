#include "core/stats/moments.hpp"

#include <catch2/catch.hpp>

#include <random>

#include "core/stats/float_sums.hpp"
#include "core/stats/image_sums.hpp"

namespace pixstat {
namespace {

using Values = std::vector<uint32_t>;

Values random_values(std::mt19937& random, uint32_t offset) {
  Values values(2 + random() % 500);
  for (uint32_t& value : values) value = offset + static_cast<uint32_t>(random() % 65536);
  return values;
}

Moments moments_of(std::span<const uint32_t> values) {
  IntegerSums sums;
  add_integers<uint32_t>(values, std::nullopt, {&sums, 1});
  return sums.stats(0).moments;
}

/// By the definition, in whole numbers up to the one division.
double exact_variance(const Values& values) {
  Uint128 sum = 0;
  Uint128 squares = 0;
  for (const uint32_t value : values) {
    sum += value;
    squares += Uint128{value} * value;
  }
  return static_cast<double>(static_cast<Real>(squares * values.size() - sum * sum) / values.size() / values.size());
}

/// Cuts at random places, some of them twice, and merges the parts in a random tree.
Moments merged_at_random(const Values& values, std::mt19937& random) {
  std::vector<Moments> parts;
  for (std::span rest(values); !rest.empty();) {
    const size_t size = std::min<size_t>(random() % 20, rest.size());
    parts.push_back(moments_of(rest.first(size)));
    rest = rest.subspan(size);
  }
  for (; parts.size() > 1; parts.pop_back()) {
    std::shuffle(parts.begin(), parts.end(), random);
    parts.front().merge(parts.back());
  }
  return parts.front();
}

ChannelStats stats_of(const std::vector<double>& values) {
  ChannelStats stats;
  add_floats<double>(values, std::nullopt, {&stats, 1});
  return stats;
}

TEST_CASE("any order and any split merge to the exact variance, rounded once", "[stats]") {
  std::mt19937 random(GENERATE(range(0U, 100U)));
  Values values = random_values(random, random() % 2 == 0 ? 0 : 4'000'000'000);
  const Moments whole = moments_of(values);
  std::shuffle(values.begin(), values.end(), random);
  const Moments merged = merged_at_random(values, random);
  CHECK(merged.count == values.size());
  CHECK(static_cast<uint64_t>(merged.sum) == std::accumulate(values.begin(), values.end(), uint64_t{0}));
  CHECK(static_cast<double>(merged.variance()) == exact_variance(values));
  CHECK(static_cast<double>(whole.variance()) == exact_variance(values));
}

TEST_CASE("an empty part changes nothing, on either side", "[stats]") {
  std::mt19937 random(GENERATE(range(0U, 10U)));
  const Moments some = moments_of(random_values(random, 0));
  Moments left;
  left.merge(some);
  Moments right = some;
  right.merge({});
  CHECK(left == some);
  CHECK(right == some);
}

TEST_CASE("counts far past 2^32 merge exactly", "[stats]") {
  constexpr uint64_t half = uint64_t{1} << 50;
  Moments black{half, 0, 0};
  black.merge({half, static_cast<Real>(half) * 255, 0});
  CHECK(static_cast<double>(black.mean()) == 127.5);
  CHECK(static_cast<double>(square_root(black.variance())) == 127.5);
}

TEST_CASE("a constant has a variance of exactly 0, in floats too", "[stats]") {
  const double value = GENERATE(0.1, 1e300, -7e-310, 1e9 + 0.3);
  ChannelStats stats = stats_of(std::vector(10'001, value));
  stats.merge(stats_of(std::vector(77, value)));
  CHECK(static_cast<double>(stats.moments.mean()) == value);
  CHECK((stats.moments.m2 == 0));
}

TEST_CASE("floats keep their spread far from zero, and at the ends of the range", "[stats]") {
  const auto [centre, spread] =
      GENERATE(std::pair(0x1p40, 0x1p-10), std::pair(0x1p1020, 0x1p1019), std::pair(0.0, 0x1p-1060));
  std::vector<double> values;
  for (int i = 0; i < 5000; ++i) values.insert(values.end(), {centre - spread, NAN, centre + spread, INFINITY});
  const ChannelStats stats = stats_of(values);
  CHECK(stats.moments.count == 10'000);
  CHECK(static_cast<double>(stats.moments.mean()) == centre);
  CHECK(static_cast<double>(square_root(stats.moments.variance())) == spread);
}

TEST_CASE("an image's own std has ddof 1, and a single pixel has none", "[stats]") {
  const auto closed = [](std::vector<uint8_t> pixels) {
    ImageSums sums(SampleType::uint8, 1, std::nullopt);
    sums.consume(pixels);
    return sums.finalize(1).at(0);
  };
  CHECK(static_cast<double>(closed({1, 3, 5}).image_std_sum) == 2);
  CHECK(closed({9}).image_std_count == 0);
}

}  // namespace
}  // namespace pixstat
