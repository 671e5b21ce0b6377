// libjpeg-turbo gives every expected value here.
#include <catch2/catch.hpp>

#include <filesystem>
#include <random>

#include "core/base/path.hpp"
#include "core/formats/images/fast_jpeg/kernels.hpp"
#include "tests/formats/jpeg_paths.hpp"
#include "tests/support/image_writers.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/simd_targets.hpp"

namespace pixstat::test {
namespace {

struct Sampling {
  size_t samples;
  int across;
  int down;
};

/// A gray file may state any sampling, which then means nothing.
auto every_sampling() {
  return Catch::Generators::values<Sampling>({{1, 1, 1}, {1, 2, 2}, {3, 1, 1}, {3, 2, 1}, {3, 2, 2}});
}

/// Noise above, a gradient in the middle and one colour below, so that the stream's density varies greatly.
Picture scenery(size_t width, size_t height, size_t samples) {
  Picture picture = noise(width, height, samples);
  for (size_t i = picture.values.size() / 8; i < picture.values.size(); ++i) {
    const size_t gradient = (i / samples % width + i % samples * 80 + picture.values[i] % 16) % 256;
    picture.values[i] = static_cast<uint16_t>(i < picture.values.size() / 2 ? gradient : 40 + 50 * (i % samples));
  }
  return picture;
}

void check_fast_and_exact(const std::string& file, size_t window_seed = 0, bool is_meant_for_it = true) {
  const JpegOutcome expected(as_bytes(file), false, window_seed);
  on_every_target([&] {
    const JpegOutcome fast(as_bytes(file), true, window_seed);
    CHECK(fast.equals(expected));
    CHECK(fast.was_fast() == (is_meant_for_it && fast_jpeg::has_kernels()));
  });
}

TEST_CASE("the fast JPEG path is exact at every small size and quality", "[formats]") {
  const Sampling sampling = GENERATE(every_sampling());
  const bool progressive = GENERATE(false, true);
  unsigned seed = 0;
  for (size_t width = 1; width <= 35; ++width) {
    for (size_t height = 1; height <= 18; ++height, ++seed) {
      const JpegStyle style{.progressive = progressive,
                            .quality = static_cast<int>(1 + seed % 100),
                            .across = sampling.across,
                            .down = sampling.down,
                            .restart_interval = seed % 3,
                            .optimized = seed % 7 < 3};
      CAPTURE(progressive, sampling.samples, style.across, style.down, width, height);
      const bool is_too_narrow = sampling.samples == 3 && sampling.across == 2 && width <= 4;
      check_fast_and_exact(jpeg_of(noise(width, height, sampling.samples, seed), style), 0, !is_too_narrow);
    }
  }
}

TEST_CASE("the fast JPEG path joins its lanes exactly, with restart markers and without", "[formats]") {
  const Sampling sampling = GENERATE(every_sampling());
  const Picture picture = scenery(1001, 1203, sampling.samples);
  for (const auto& [quality, interval] : {std::pair(100, 0U), {60, 0U}, {3, 0U}, {90, 63U}, {80, 9000U}}) {
    CAPTURE(sampling.samples, sampling.across, sampling.down, quality);
    check_fast_and_exact(jpeg_of(picture, {false, quality, sampling.across, sampling.down, interval, quality == 60}));
  }
}

TEST_CASE("the fast JPEG path takes each scan from strip to strip", "[formats]") {
  const Sampling sampling = GENERATE(every_sampling());
  const Picture picture = scenery(601, 503, sampling.samples);
  for (const auto& [quality, interval] : {std::pair(100, 0U), {3, 0U}, {90, 63U}}) {
    CAPTURE(sampling.samples, sampling.across, sampling.down, quality);
    check_fast_and_exact(jpeg_of(picture, {true, quality, sampling.across, sampling.down, interval}));
  }
}

/// DC with the components together or apart, and then bands of any width, each in up to four scans.
std::vector<JpegScan> random_progression(size_t components, std::mt19937& random) {
  std::vector<JpegScan> scans;
  std::vector<JpegScan> refinements;
  const auto add = [&](const std::vector<int>& which, int first, int last) {
    const auto bits = static_cast<int>(random() % 4);
    scans.push_back({which, first, last, 0, bits});
    for (int bit = bits; bit > 0; --bit) refinements.push_back({which, first, last, bit, bit - 1});
  };
  const std::vector<std::vector<std::vector<int>>> groupings{
      {{0, 1, 2}}, {{0}, {1, 2}}, {{1}, {0, 2}}, {{2}, {1}, {0}}};
  if (components == 1) add({0}, 0, 0);
  if (components == 3) {
    for (const std::vector<int>& group : groupings[random() % groupings.size()]) add(group, 0, 0);
  }
  for (int component = 0; component < static_cast<int>(components); ++component) {
    for (int band = 0, first = 1, last = 0; first < 64; ++band, first = last + 1) {
      last = band == 3 ? 63 : first + static_cast<int>(random() % static_cast<unsigned>(64 - first));
      add({component}, first, last);
    }
  }
  scans.insert(scans.end(), refinements.begin(), refinements.end());
  return scans;
}

TEST_CASE("the fast JPEG path is exact for any progression", "[formats]") {
  const Sampling sampling = GENERATE(every_sampling());
  std::mt19937 random(1);
  for (unsigned trial = 0; trial < 40; ++trial) {
    JpegStyle style{true, static_cast<int>(100 - 2 * trial), sampling.across, sampling.down, trial % 3 * 5};
    style.scans = random_progression(sampling.samples, random);
    CAPTURE(sampling.samples, sampling.across, sampling.down, trial);
    check_fast_and_exact(jpeg_of(scenery(70, 90, sampling.samples), style));
  }
}

TEST_CASE("the fast JPEG path leaves a progression that stops short to libjpeg-turbo, which smooths it", "[formats]") {
  check_fast_and_exact(jpeg_of(noise(40, 40, 1), {.scans = {{{0}, 0, 0}, {{0}, 1, 63, 0, 1}}}), 0, false);
}

TEST_CASE("the fast JPEG path is exact within any window", "[formats]") {
  const Sampling sampling = GENERATE(every_sampling());
  const JpegStyle style{.progressive = GENERATE(false, true), .across = sampling.across, .down = sampling.down};
  const std::string file = jpeg_of(noise(97, 75, sampling.samples), style);
  for (size_t seed = 1; seed <= 60; ++seed) {
    CAPTURE(sampling.samples, sampling.across, sampling.down, seed);
    check_fast_and_exact(file, seed);
  }
}

TEST_CASE("both JPEG paths pass over thousands of rows outside a window", "[formats]") {
  const Sampling sampling = GENERATE(every_sampling());
  const std::string file =
      jpeg_of(noise(24, 4000, sampling.samples), {.across = sampling.across, .down = sampling.down});
  for (size_t seed = 1; seed <= 20; ++seed) {
    CAPTURE(sampling.samples, sampling.across, sampling.down, seed);
    check_fast_and_exact(file, seed);
  }
}

TEST_CASE("other kinds of JPEG are left to libjpeg-turbo", "[formats]") {
  const JpegStyle style = GENERATE(JpegStyle{.progressive = true, .across = 1, .down = 2},
                                   JpegStyle{.across = 1, .down = 2}, JpegStyle{.across = 4, .down = 1});
  check_fast_and_exact(jpeg_of(noise(64, 64, 3), style), 0, false);
}

TEST_CASE("a damaged JPEG fares the same with the fast path as without", "[formats]") {
  const unsigned interval = GENERATE(0U, 10U);
  const bool progressive = GENERATE(false, true);
  // A progressive image is taken over only after its first strip, which must not hold all the noise.
  const std::string file = jpeg_of(progressive ? noise(160, 300, 3) : scenery(160, 160, 3),
                                   {.progressive = progressive, .quality = 95, .restart_interval = interval});
  std::mt19937 random(interval);
  size_t taken_over = 0;
  for (size_t trial = 0; trial < 600; ++trial) {
    std::string damaged = file;
    const size_t at = random() % (trial % 4 == 0 ? 700 : file.size());  // The headers end before byte 700.
    if (trial % 5 == 0) damaged.insert(at, 1, static_cast<char>(random()));
    if (trial % 5 != 0) damaged[at] = static_cast<char>(damaged[at] ^ 1 << random() % 8);
    const size_t window_seed = trial % 3 == 0 ? trial : 0;
    const JpegOutcome fast(as_bytes(damaged), true, window_seed);
    CAPTURE(progressive, interval, trial, at);
    CHECK(fast.equals(JpegOutcome(as_bytes(damaged), false, window_seed)));
    taken_over += fast.was_taken_over() ? 1 : 0;
  }
  CHECK((taken_over > 0) == fast_jpeg::has_kernels());
}

TEST_CASE("the fast JPEG path is exact on every real JPEG", "[formats]") {
  const char* const folder = std::getenv("PIXSTAT_TEST_DATA");
  if (folder == nullptr) return;
  size_t fast_files = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file() || !has_extension(entry.path().string(), ".jpg .jpeg")) continue;
    const std::string file = read_file(entry.path());
    const JpegOutcome fast(as_bytes(file), true);
    CAPTURE(entry.path());
    CHECK(fast.equals(JpegOutcome(as_bytes(file), false)));
    fast_files += fast.was_fast() ? 1 : 0;
  }
  CHECK((fast_files > 0) == fast_jpeg::has_kernels());
}

}  // namespace
}  // namespace pixstat::test
