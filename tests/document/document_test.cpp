#include "pixstat/document.hpp"

#include <catch2/catch.hpp>

#include "core/checks/band_files.hpp"
#include "core/checks/masks.hpp"
#include "tests/support/image_writers.hpp"
#include "tests/support/scratch.hpp"

namespace pixstat::test {
namespace {

using Paths = std::vector<std::string>;

std::string version_1() {
  return read_file(PIXSTAT_TESTS_DIR "/document/pixstat-1.json");
}

std::string changed(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

std::optional<Paths> mask_globs(const Paths& color, const Paths& gray) {
  MaskFinder finder;
  for (const std::string& path : color) finder.add(path, 0, true);
  for (const std::string& path : gray) finder.add(path, 0, false);
  const auto warning = finder.warning(0);
  return warning ? std::optional(warning->exclude) : std::nullopt;
}

bool seem_to_be_bands(const Paths& paths) {
  BandFinder finder;
  for (const std::string& path : paths) finder.add(path);
  return finder.warning().has_value();
}

// The fixture is of a 2 x 2 RGB image of (0, 10, 20), a 2 x 2 gray one of 100, and an empty file, with --scale 10.
TEST_CASE("a pixstat/1 document opens whole", "[document]") {
  const Document document = read_document(version_1(), "the fixture");
  REQUIRE(document.channels.size() == 3);
  CHECK(document.channels[1].name == "G");
  CHECK(document.channels[1].mean == 5.5);
  CHECK(document.channels[1].std == 4.5);
  CHECK(document.channels[1].count == 8);
  CHECK(document.options.scale == 10);
  CHECK(document.problems.at(0).kind == ProblemKind::not_an_image);
  CHECK(document.warnings.at(0).exclude == Paths{"masks/*"});
  CHECK(document.state.kinds.at({Family::rgb, 3, SampleType::uint8}).channels.at(2).moments == Moments{4, 80, 0});
  CHECK(write_document(document) == version_1());
}

TEST_CASE("a document's state survives JSON to the last bit", "[document]") {
  const Scratch scratch;
  for (unsigned i = 0; i < 5; ++i)
    scratch.write(std::to_string(i) + ".png", png_of(noise(7 + i, 11, 1 + i % 4, i, 16)));
  const Document document = scratch.scan();
  CHECK(read_document(write_document(document), "it").state == document.state);
}

TEST_CASE("a reader ignores unknown keys, and refuses what it cannot trust", "[document]") {
  CHECK_NOTHROW(read_document(changed(version_1(), "\"options\": {", R"("new": 1, "options": {"newer": 2,)"), "it"));
  const auto [text, words] = GENERATE(table<std::string, std::string>({
      {changed(version_1(), "pixstat/1", "pixstat/2"), "pixstat/2"},
      {changed(version_1(), "\"used\": 2", "\"used\": -1"), "count"},
      {changed(version_1(), "\"mean\": [", "\"mean\": [1,"), "mean"},
      {version_1().substr(0, 100), "not valid JSON"},
      {std::string(100'000, '['), "nested"},
  }));
  CHECK_THROWS_WITH(read_document(text, "it"), Catch::Contains(words));
}

TEST_CASE("masks are found by folder and by double ending", "[document]") {
  CHECK(mask_globs({"images/train/a.jpg"}, {"masks/train/a.png", "masks/val/a.png"}) == Paths{"masks/*"});
  CHECK(mask_globs({"a.jpg"}, {"gt [1]/a.png"}) == Paths{"gt \\[1]/*"});
  CHECK(mask_globs({"1/i/a.png", "2/i/a.png", "3/i/a.png", "4/i/a.png"},
                   {"1/m/a.png", "2/m/a.png", "3/m/a.png", "4/m/a.png"}) == Paths{"*/m/*"});
  CHECK(mask_globs({"0.tar/a.jpg"}, {"0.tar/a.seg.png", "0.tar/b.seg.png"}) == Paths{"*.seg.png"});
  CHECK_FALSE(mask_globs({"cat/a.jpg"}, {"cat/b.jpg"}));
  CHECK_FALSE(mask_globs({}, {"0/a.png", "1/a.png"}));
}

TEST_CASE("one file a band is told from numbered files", "[document]") {
  CHECK(seem_to_be_bands({"x/scene_B02.tif", "x/scene_B8A.tif"}));
  CHECK(seem_to_be_bands({"T31_B02_10m.jp2", "T31_B03_10m.jp2"}));
  CHECK(seem_to_be_bands({"band1.tif", "band2.tif"}));
  CHECK_FALSE(seem_to_be_bands({"one_B02.tif", "two_B02.tif"}));
  CHECK_FALSE(seem_to_be_bands({"slice_01.png", "slice_02.png", "thumb1.png", "thumb2.png"}));
}

}  // namespace
}  // namespace pixstat::test
