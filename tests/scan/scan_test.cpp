#include "pixstat/scan.hpp"

#include <catch2/catch.hpp>
#include <fmt/format.h>
#include <sys/stat.h>

#include <cmath>
#include <filesystem>
#include <thread>

#include "core/cache/cache.hpp"
#include "core/document/state.hpp"
#include "core/scan/examine.hpp"
#include "pixstat/merge.hpp"
#include "tests/support/image_writers.hpp"
#include "tests/support/scratch.hpp"

namespace pixstat::test {
namespace {

using Catch::Contains;
using Numbers = std::vector<double>;

Numbers column(const Document& document, std::optional<double> Channel::*statistic) {
  Numbers numbers;
  for (const Channel& channel : document.channels) numbers.push_back((channel.*statistic).value());
  return numbers;
}

Numbers means(const Document& document) {
  return column(document, &Channel::mean);
}

TEST_CASE("a constant image's std is exactly 0", "[scan]") {
  const Scratch scratch;
  scratch.write("a.png", png_of(filled(333, 77, {1, 100, 255})));
  scratch.write("b.png", png_of(filled(7, 13, {1, 100, 255})));
  const Document document = scratch.scan();
  CHECK(means(document) == Numbers{1 / 255.0, 100 / 255.0, 1});
  CHECK(column(document, &Channel::std) == Numbers{0, 0, 0});
}

TEST_CASE("every pixel weighs alike, and gray counts on all three channels", "[scan]") {
  const Scratch scratch;
  scratch.write(GENERATE("a.png", "z.png"), png_of(filled(3, 1, {10})));
  scratch.write("m.png", png_of(filled(1, 1, {10, 50, 90, 7})));
  const Document document = scratch.scan({.scale = 1});
  CHECK(means(document) == Numbers{10, 20, 30});
  CHECK(column(document, &Channel::std) == Numbers{0, std::sqrt(300), std::sqrt(1200)});
  CHECK(column(document, &Channel::max) == Numbers{10, 50, 90});
}

TEST_CASE("--color chooses the channels", "[scan]") {
  const Scratch scratch;
  const auto scanned = [&](ColorMode color) { return means(scratch.scan({.color = color, .scale = 1})); };
  scratch.write("a.png", png_of(filled(2, 2, {200, 100, 50, 7})));
  CHECK(scanned(ColorMode::automatic) == Numbers{200, 100, 50});
  CHECK(scanned(ColorMode::gray) == Numbers{124});  // 59.8 + 58.7 + 5.7
  CHECK(scanned(ColorMode::bands) == Numbers{200, 100, 50, 7});
  scratch.write("a.png", png_of(filled(2, 2, {1}, 2)));
  CHECK(scanned(ColorMode::automatic) == Numbers{85});
  CHECK(scanned(ColorMode::rgb) == Numbers{85, 85, 85});
}

TEST_CASE("16 bits join at least as many 8-bit images, and otherwise win", "[scan]") {
  const Scratch scratch;
  scratch.write("8.png", png_of(filled(1, 1, {10})));
  scratch.write("16.png", png_of(filled(1, 1, {30 * 257}, 16)));
  const Document joined = scratch.scan({.scale = 1});
  CHECK(means(joined) == Numbers{20});
  CHECK(column(joined, &Channel::std) == Numbers{10});
  CHECK(joined.dtype == SampleType::uint8);
  CHECK(joined.warnings.at(0).kind == "mixed_depths");

  scratch.write("16b.png", png_of(filled(1, 1, {30 * 257}, 16)));
  const Document deep = scratch.scan();
  CHECK(means(deep) == Numbers{30 * 257});
  CHECK(deep.problems.at(0).path == "8.png");
  CHECK(deep.problems.at(0).kind == ProblemKind::mismatch);
}

TEST_CASE("a damaged image leaves the totals as they were, and is named", "[scan]") {
  const Scratch scratch;
  const std::string good = jpeg_of(noise(200, 200, 3));
  scratch.write("good.jpg", good);
  const Document before = scratch.scan();
  scratch.write("sub/cut.jpg", good.substr(0, good.size() * 9 / 10));
  const Document after = scratch.scan();
  CHECK(after.state->counted.totals == before.state->counted.totals);
  CHECK(after.failed == 1);
  CHECK(after.problems.at(0).path == "sub/cut.jpg");
  CHECK_THROWS_WITH(scratch.scan({.strict = true}), Contains("sub/cut.jpg"));
  scratch.write("empty.png", "");
  CHECK_THROWS_WITH(scratch.scan(), Contains("failed (2) than could be used (1)"));
}

TEST_CASE("with no images, the error says what was found", "[scan]") {
  const Scratch scratch;
  CHECK_THROWS_WITH(scratch.scan(), Contains("no images in 'scratch'; it is empty"));
  for (const char* name : {"a.txt", "b.TXT", "c.mp3"}) scratch.write(name, "words");
  CHECK_THROWS_WITH(scratch.scan(), Contains("found 2 .txt files, 1 .mp3 file"));
}

TEST_CASE("the document's bytes are the same at any thread count, and list the first problems by path", "[scan]") {
  const Scratch scratch;
  for (unsigned i = 0; i < 1100; ++i) {
    scratch.write(fmt::format("{}/{}.png", i % 3, i), png_of(noise(1 + i % 29, 1 + i % 13, 1 + i % 4, i)));
    if (i < 1050) scratch.write(fmt::format("0-bad/{:04}.png", i), "");
  }
  const Document document = scratch.scan({.threads = 1});
  CHECK(document.failed == 1050);
  REQUIRE(document.problems.size() == 1000);
  CHECK(document.problems.back().path == "0-bad/0999.png");
  for (const unsigned threads : {2U, 7U})
    CHECK(write_document(scratch.scan({.threads = threads})) == write_document(document));
}

TEST_CASE("pipes, devices, dangling links and names that are not UTF-8 stop nothing", "[scan]") {
  const Scratch scratch;
  for (const char* name : {"a.png", "b.png", "caf\xE9.png", "d.png"}) scratch.write(name, png_of(noise(2, 2, 3)));
  scratch.write("bad-\xFF.png", "");
  REQUIRE(::mkfifo(scratch.path("pipe.png").c_str(), 0600) == 0);
  REQUIRE(::mkfifo(scratch.path("pipe").c_str(), 0600) == 0);
  scratch.link("zeros", "/dev/zero");
  scratch.link("gone.png", "nowhere");
  scratch.link("gone.txt", "nowhere");
  scratch.link("loop.png", "loop.png");
  const Document document = scratch.scan();
  CHECK(document.used == 4);
  CHECK(document.failed == 4);
  CHECK(document.skipped == 3);
  CHECK_THAT(write_document(document), Contains("bad-\uFFFD.png"));
}

TEST_CASE("a file that vanishes after it was listed costs that image; an I/O error costs the scan", "[scan]") {
  const ScanRequest request;
  Progress progress;
  Pass pass(request, {}, progress);
  const Scratch scratch;
  Item vanished = Item::of_file({"a.png"}, pass.storage.file_at({"a.png", scratch.path("a.png")}));
  CHECK(examine(vanished, pass, pass.gate).unread<Failed>()->kind == ProblemKind::unreadable);
  // Reading this process's memory at address 0 is EIO.
  CHECK_THROWS_WITH(scan({.sources = {{"broken", "/proc/self/mem"}}}),
                    Contains("cannot read broken: Input/output error"));
}

TEST_CASE("progress adds up to the count", "[scan]") {
  const Scratch scratch;
  const std::string image = png_of(noise(9, 9, 3));
  for (const char* name : {"a.png", "b/c.png"}) scratch.write(name, image);
  const ScanRequest request{.sources = {{"data", scratch.path()}}};
  Progress progress;
  scan(request, {}, &progress);
  CHECK(progress.images == 2);
  CHECK(progress.bytes == 2 * image.size());
  CHECK(bytes_to_scan(request, {}) == 2 * image.size());
}

TEST_CASE("a scan that is cancelled while it runs stops there, and gives no result", "[scan]") {
  struct Canceller final : ScanObserver {
    void on_work(std::string_view path) override {
      if (path == "010.png") stop.request_stop();
    }
    void on_pause() override {}
    void on_poll() override {}
    std::stop_source stop;
  } canceller;
  const Scratch scratch;
  for (unsigned i = 0; i < 300; ++i) scratch.write(fmt::format("{:03}.png", i), png_of(noise(9, 9, 3, i)));

  Progress progress;
  const ScanRequest request{.sources = {{"data", scratch.path()}}, .options = {.threads = 1}, .observer = &canceller};
  CHECK_THROWS_WITH(scan(request, canceller.stop.get_token(), &progress), Contains("cancelled"));
  CHECK(progress.images > 0);
  CHECK(progress.images < 64);
}

TEST_CASE("the library refuses the options that the command line refuses", "[scan]") {
  const Scratch scratch;
  scratch.write("a.png", png_of(noise(2, 2, 3)));
  const auto [options, name] = GENERATE(table<Options, std::string>({{{.shard = Shard{0, 0}}, "shard"},
                                                                     {{.shard = Shard{2, 2}}, "shard"},
                                                                     {{.scale = 0}, "scale"},
                                                                     {{.preprocessing = {.crop = Sides{}}}, "crop"},
                                                                     {{.quantiles = {2}}, "quantiles"}}));
  CHECK_THROWS_WITH(scratch.scan(options), Contains(name + " takes"));
}

TEST_CASE("the library opens the cache that the options name", "[scan]") {
  const Scratch scratch;
  const Scratch folder;
  scratch.write("a.png", png_of(noise(2, 2, 3)));
  std::this_thread::sleep_for(std::chrono::milliseconds(2100));  // A file that has just changed is not cached.
  const Document first = scratch.scan({.histogram = true, .cache = folder.path()});

  Cache cache(folder.path(), [](const std::string& fault) { FAIL(fault); });
  const Document second =
      scan({.sources = {{"scratch", scratch.path()}}, .options = {.histogram = true}, .cache = &cache});
  CHECK(cache.hits() == 1);
  CHECK(write_document(second) == write_document(first));
}

TEST_CASE("each deep image is scaled to 8 bits by its own white", "[scan]") {
  const Scratch scratch;
  for (const char* name : {"a.png", "b.png", "c.png"}) scratch.write(name, png_of(filled(1, 1, {0})));
  scratch.write("10.pgm", "P5 1 1 1023\n\x03\xFF");
  scratch.write("12.pgm", "P5 1 1 4095\n\x05\x55");   // A third of white.
  scratch.write("16.pgm", "P5 1 1 65535\n\xAA\xAA");  // Two thirds.
  const Document document = scratch.scan();
  CHECK(means(document) == Numbers{1 / 3.0});
  CHECK(column(document, &Channel::max) == Numbers{1});
  CHECK(document.used_by_kind.at({Family::gray, 1, SampleType::uint16}) == 3);

  Merger merger;
  merger.add(read_document(write_document(document), "it"), "it");
  CHECK(means(merger.finish(false)) == Numbers{1 / 3.0});
}

}  // namespace
}  // namespace pixstat::test
