#include "core/formats/images/png_filter.hpp"

#include <catch2/catch.hpp>

#include <algorithm>
#include <random>

#include "tests/support/simd_targets.hpp"

namespace pixstat::test {
namespace {

/// As section 9 of the PNG specification defines it.
int predicted(int filter, int left, int above, int corner) {
  const auto distance = [&](int value) { return std::abs(left + above - corner - value); };
  const int paeth = std::min({left, above, corner}, [&](int a, int b) { return distance(a) < distance(b); });
  return std::array{0, left, above, (left + above) / 2, paeth}.at(static_cast<size_t>(filter));
}

TEST_CASE("rows are restored whichever filters follow each other", "[formats]") {
  constexpr size_t height = 400;
  const size_t pixel_bytes = GENERATE(1U, 2U, 3U, 4U, 6U, 8U);
  const size_t row_bytes = pixel_bytes * GENERATE(1U, 2U, 5U, 6U, 16U, 37U);
  std::mt19937 random(1);
  std::vector<uint8_t> rows((1 + height) * row_bytes);
  std::ranges::generate(rows, [&] { return static_cast<uint8_t>(random()); });
  std::vector<uint8_t> filtered;
  for (size_t at = row_bytes; at < rows.size();) {
    const uint8_t filter = filtered.emplace_back(static_cast<uint8_t>(random() % 5));
    for (size_t x = 0; x < row_bytes; ++x, ++at) {
      const auto before = [&](size_t place) { return x < pixel_bytes ? 0 : rows[place - pixel_bytes]; };
      const int prediction = predicted(filter, before(at), rows[at - row_bytes], before(at - row_bytes));
      filtered.push_back(static_cast<uint8_t>(rows[at] - prediction));
    }
  }
  filtered.resize(filtered.size() + png_row_slack);
  CAPTURE(pixel_bytes, row_bytes);
  on_every_target([&] {
    std::vector<uint8_t> restored(rows.size() + png_row_slack);
    std::copy_n(rows.begin(), row_bytes, restored.begin());
    unfilter_rows(filtered.data(), restored.data(), height, row_bytes, pixel_bytes);
    CHECK(std::equal(rows.begin(), rows.end(), restored.begin()));
  });
}

}  // namespace
}  // namespace pixstat::test
