#include "pixstat/document.hpp"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "core/base/advice.hpp"
#include "core/base/json.hpp"
#include "core/document/state.hpp"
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
  CHECK(excluded_by(document.warnings.at(0).advice) == Paths{"masks/*"});
  CHECK(document.state->counted.totals.kinds.at({Family::rgb, 3, SampleType::uint8}).channels.at(2).moments ==
        Moments{4, 80, 0});
  Json written = Json::parse(write_document(document));
  CHECK(excluded_by(read_document(written.dump(), "it").state->settled_warnings.at(0).advice) == Paths{"masks/*"});
  CHECK(written["state"].erase("version") + written["state"].erase("evidence") == 2);
  CHECK(written["inputs"].at(0)["mean"] == written["mean"]);
  for (const char* const key : {"summary", "input", "split", "inputs"}) CHECK(written.erase(key) == 1);
  // Written again, its warning's globs are also given as advice.
  for (const char* const key : {"advice", "options"}) CHECK(written["warnings"][0].erase(key) == 1);
  CHECK(json_text(written) == version_1());
}

TEST_CASE("a document's state survives JSON to the last bit", "[document]") {
  const Scratch scratch;
  for (unsigned i = 0; i < 5; ++i)
    scratch.write(std::to_string(i) + ".png", png_of(noise(7 + i, 11, 1 + i % 4, i, 16)));
  const Document document = scratch.scan();
  CHECK(read_document(write_document(document), "it").state->counted.totals == document.state->counted.totals);
}

TEST_CASE("a reader ignores unknown keys, and refuses what it cannot trust", "[document]") {
  CHECK_NOTHROW(read_document(changed(version_1(), "\"options\": {", R"("new": 1, "options": {"newer": 2,)"), "it"));
  const auto [text, words] = GENERATE(table<std::string, std::string>({
      {changed(version_1(), "pixstat/1", "pixstat/2"), "pixstat/2"},
      {changed(version_1(), "\"used\": 2", "\"used\": -1"), "count"},
      {changed(version_1(), "\"mean\": [", "\"mean\": [1,"), "mean"},
      {changed(version_1(), "\"state\": {", R"("state": {"version": 4,)"), "its state has version 4"},
      {version_1().substr(0, 100), "not valid JSON"},
      {R"({"a":)" + std::string(100'000, '['), "nested"},
  }));
  CHECK_THROWS_WITH(read_document(text, "it"), Catch::Contains(words));
}

}  // namespace
}  // namespace pixstat::test
