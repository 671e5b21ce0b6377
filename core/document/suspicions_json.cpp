#include "core/document/suspicions_json.hpp"

#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "core/document/json_fields.hpp"

namespace pixstat::inline document {
namespace {

constexpr std::array<std::pair<const char*, uint64_t Spike::*>, 7> spike_counts{
    {{"images", &Spike::images},
     {"thousandths", &Spike::thousandths},
     {"hits", &Spike::hits},
     {"others", &Spike::others},
     {"close", &Spike::close},
     {"distinct", &Spike::distinct},
     {"most_distinct", &Spike::most_distinct}}};

}  // namespace

Json write_suspicions(const Suspicions& found) {
  Json json = Json::object();
  for (const auto& [value, spike] : found.spikes) {
    // As text, since many readers of JSON round numbers of 64 bits.
    Json written{{"value", value}, {"seen", std::to_string(spike.seen)}};
    for (const auto& [key, member] : spike_counts) written[key] = spike.*member;
    json["spikes"].push_back(std::move(written));
  }
  for (const auto& [range, images] : found.paddings)
    json["paddings"].push_back({{"low", range.low}, {"high", range.high}, {"images", images}});
  if (found.shown_on_white > 0) json["shown_on_white"] = found.shown_on_white;
  if (found.shown_on_black > 0) json["shown_on_black"] = found.shown_on_black;
  if (found.with_own_nodata > 0) json["with_own_nodata"] = found.with_own_nodata;
  return json;
}

Suspicions read_suspicions(const Json& json) {
  Suspicions found{.shown_on_white = read_count(json.value("shown_on_white", Json(0U))),
                   .shown_on_black = read_count(json.value("shown_on_black", Json(0U))),
                   .with_own_nodata = read_count(json.value("with_own_nodata", Json(0U)))};
  for (const Json& written : json.value("spikes", Json::array())) {
    Spike& spike = found.spikes[written.at("value").get<double>()];
    spike.seen = known(parse_number<uint64_t>(written.at("seen").get<std::string>()), "spike");
    for (const auto& [key, member] : spike_counts) spike.*member = read_count(written.at(key));
  }
  for (const Json& written : json.value("paddings", Json::array()))
    found.paddings[{written.at("low"), written.at("high")}] = read_count(written.at("images"));
  return found;
}

}  // namespace pixstat::inline document
