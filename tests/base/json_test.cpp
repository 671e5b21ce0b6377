#include "core/base/json.hpp"

#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

namespace pixstat::test {
namespace {

TEST_CASE("parse_json gives what the JSON library gives", "[base]") {
  const std::string text =
      GENERATE("null", "-1", "18446744073709551615", "2.50", R"("\u00e9")", "[]", "{}", "[[], {}, [true, [false]]]",
               R"({"b": 1, "a": {"b": [{"c": null}], "": 2}})", R"({"b": 1, "a": 2, "b": [3]})");
  CHECK(parse_json(text, "it", Failure::data).dump() == Json::parse(text).dump());
}

TEST_CASE("parse_json refuses what is invalid or past a limit", "[base]") {
  const auto parse = [](std::string_view text) { return parse_json(text, "it", Failure::data, {2, 2}); };
  for (const char* const text : {"", "[1", "{} {}", "1e999"})
    CHECK_THROWS_WITH(parse(text), Catch::StartsWith("it is not valid JSON: "));
  CHECK(parse(R"([{"a": 1, "b": 2}, {"c": 3, "d": 4}])").size() == 2);
  CHECK_THROWS_WITH(parse("[[[1]]]"), "it is nested more than 2 deep");
  CHECK_THROWS_WITH(parse(R"({"a": 1, "b": 2, "c": 3})"), "it has an object with more than 2 keys");
}

}  // namespace
}  // namespace pixstat::test
