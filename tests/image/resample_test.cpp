// tests/end_to_end holds the whole of --resize against Pillow. Here each instruction set is held against plain loops.
#include "core/image/resample.hpp"

#include <catch2/catch.hpp>

#include <algorithm>
#include <cmath>
#include <random>

#include "tests/support/simd_targets.hpp"

namespace pixstat::test {
namespace {

uint8_t blended(std::span<const double> weights, const std::function<int(size_t)>& sample) {
  int64_t sum = 1 << 21;
  for (size_t tap = 0; tap < weights.size(); ++tap) sum += std::lround(weights[tap] * (1 << 22)) * sample(tap);
  return static_cast<uint8_t>(std::clamp<int64_t>(sum >> 22, 0, 255));
}

std::vector<uint8_t> plainly(const Raster& image, const Taps& across, const Taps& down) {
  std::vector<uint8_t> result;
  for (size_t y = 0; y < down.kept().count; ++y) {
    for (size_t i = 0; i < across.kept().count * image.channels; ++i) {
      const size_t x = i / image.channels;
      result.push_back(blended(down.weights(y), [&](size_t row) {
        return blended(across.weights(x), [&](size_t column) {
          return image.at(across.first(x) + column, down.first(y) + row)[i % image.channels];
        });
      }));
    }
  }
  return result;
}

TEST_CASE("every instruction set resamples as plain loops do, from only the pixels in reach", "[image]") {
  std::mt19937 random(6);
  const auto up_to = [&](size_t most) { return std::uniform_int_distribution<size_t>(1, most)(random); };
  for (int round = 0; round < 40; ++round) {
    const auto interpolation = static_cast<Interpolation>(round % 4);
    const auto some_taps = [&] {
      const size_t to = up_to(40);
      const size_t first = up_to(to) - 1;
      return Taps(up_to(70), to, {first, up_to(to - first)}, interpolation);
    };
    const Taps across = some_taps();
    const Taps down = some_taps();
    Raster image(across.reach(), down.reach(), up_to(5), SampleType::uint8);
    std::generate_n(image.buffer.data(), image.buffer.size(), [&] { return static_cast<uint8_t>(random()); });
    const std::vector<uint8_t> expected = plainly(image, across, down);
    on_every_target([&] {
      const Raster resized = resample_bytes(image, across, down);
      CHECK(std::vector(resized.bytes().begin(), resized.bytes().end()) == expected);
    });
  }
}

}  // namespace
}  // namespace pixstat::test
