#include "core/document/layout_json.hpp"

#include <nlohmann/json.hpp>

#include "core/base/base64.hpp"
#include "core/document/classes_json.hpp"
#include "core/document/json_fields.hpp"

namespace pixstat::inline document {
namespace {

Role read_role(const Json& json) {
  for (const Role role : {Role::channel, Role::labels, Role::depth, Role::auxiliary, Role::stray}) {
    if (json.at("role") == name_of(role)) return role;
  }
  return Role::images;
}

Json write_assignment(const Assignment& assignment) {
  return {{"name", assignment.series},
          {"role", name_of(assignment.role)},
          {"input", assignment.input},
          {"channel", assignment.channel},
          {"order", assignment.order}};
}

Assignment read_assignment(const Json& json) {
  return {json.at("input"), read_count(json.at("order")), read_role(json), json.at("name"), json.at("channel")};
}

Json write_split(const SplitPlace& split) {
  return {{"name", split.name}, {"default", split.is_default}};
}

SplitPlace read_split(const Json& json) {
  return {json.at("name"), json.at("default")};
}

// A rank is text, since many readers of JSON round numbers of 64 bits.
Json write_example(const Example& example) {
  return Json::array({std::to_string(example.rank), example.path});
}

Example read_example(const Json& json) {
  return {known(parse_number<uint64_t>(json.at(0).get<std::string>()), "rank"), json.at(1)};
}

Json write_look(const Look& look) {
  const Appearance& appearance = look.appearance;
  return {{"file", write_example(look)},
          {"size", {look.width, look.height}},
          {"flat", appearance.is_flat},
          {"indexed", appearance.is_indexed},
          {"range", {appearance.low, appearance.high}},
          {"thumbnail", to_base64(appearance.thumbnail)}};
}

Look read_look(const Json& json) {
  Look look{read_example(json.at("file")),
            json.at("size").at(0),
            json.at("size").at(1),
            {json.at("flat"), json.at("indexed"), {}, json.at("range").at(0), json.at("range").at(1)}};
  const Buffer pixels = known(from_base64(json.at("thumbnail").get<std::string>()), "thumbnail");
  const std::string_view bytes = as_text(pixels.bytes());
  std::ranges::copy(bytes.substr(0, look.appearance.thumbnail.size()), look.appearance.thumbnail.begin());
  return look;
}

Json write_variable(const Variable& variable) {
  return {{"name", variable.name},   {"dimensions", variable.dimensions}, {"shape", variable.shape},
          {"units", variable.units}, {"levels", variable.levels},         {"grid", variable.grid}};
}

Variable read_variable(const Json& json) {
  return {json.at("name"),  json.at("dimensions"), json.at("shape"),
          json.at("units"), json.at("levels"),     json.at("grid")};
}

void write_numbers(const std::vector<Channel>& channels, Json& json) {
  for (const auto& [key, member] : channel_statistics) json[key] = column_of(channels, member);
  json["count"] = column(channels, &Channel::count);
}

}  // namespace

Json write_series(const Series& series) {
  Json json{{"role", name_of(series.role)}, {"place", series.place}};
  if (series.role == Role::channel) json["channel"] = series.channel;
  json["images"] = series.images;
  json["kinds"] = column(series.kinds, &Kind::text);
  if (series.name.empty()) return json;  // As in a document that was stored before series had names.
  json.update({{"name", series.name},
               {"patterns", series.patterns},
               {"input", series.input.empty() ? Json() : Json(series.input)},
               {"channels", column(series.channels, &Channel::name)},
               {"mean", column_of(series.channels, &Channel::mean)},
               {"std", column_of(series.channels, &Channel::std)},
               {"count", column(series.channels, &Channel::count)},
               {"scale", json_number(series.scale)}});
  if (series.variable) json["variable"] = write_variable(*series.variable);
  write_classes(series, json);
  return json;
}

Series read_series(const Json& json) {
  Series series{.role = read_role(json),
                .place = json.at("place"),
                .channel = json.value("channel", ""),
                .images = read_count(json.at("images"))};
  for (const Json& kind : json.at("kinds")) series.kinds.push_back(read_kind(kind));
  if (!json.contains("name")) return series;
  series.name = json.at("name");
  series.patterns = json.at("patterns");
  series.input = json.at("input").is_null() ? "" : json.at("input");
  if (json.contains("variable")) series.variable = read_variable(json.at("variable"));
  read_classes(json, series);
  if (!json.contains("mean")) return series;  // As in a listing.
  series.scale = json.at("scale");
  for (size_t i = 0, count = json.at("channels").size(); i < count; ++i) {
    series.channels.push_back({json.at("channels").at(i), read_count(cell(json, "count", i, count)),
                               read_value(cell(json, "mean", i, count)), read_value(cell(json, "std", i, count))});
  }
  return series;
}

Json write_counts(const UnitCounts& counts) {
  Json json{{"used", counts.used}, {"failed", counts.failed}};
  for (const auto& [key, count] : {std::pair("samples", counts.samples),
                                   {"volumes", counts.volumes},
                                   {"slices", counts.slices},
                                   {"clips", counts.clips},
                                   {"frames", counts.frames}}) {
    if (count > 0) json[key] = count;
  }
  return json;
}

Json write_input(const Input& input) {
  Json json{{"name", input.name}, {"patterns", input.patterns}, {"channels", column(input.channels, &Channel::name)}};
  write_numbers(input.channels, json);
  json.update({{"scale", json_number(input.scale)},
               {"dtype", name_of(input.dtype)},
               {"images", write_counts(input.images)},
               {"dataset", {{"fingerprint", input.fingerprint.text()}}},
               {"splits", Json::object()}});
  if (input.sampling) json["sampling"] = write_sampling(*input.sampling, input.images.used);
  for (const Input::OfSplit& split : input.splits) {
    Json& numbers = json["splits"][split.name];
    write_numbers(split.channels, numbers);
    numbers["images"] = write_counts(split.images);
  }
  return json;
}

Json write_placement(const Placement& placement) {
  Json json = write_assignment(placement.assignment);
  json["split"] = write_split(placement.split);
  return json;
}

Placement read_placement(const Json& json) {
  return {read_assignment(json), read_split(json.at("split"))};
}

Json write_key(const SeriesKey& key) {
  Json json{{"template", key.shape}, {"marker", key.marker}, {"channel", key.channel}, {"header", key.header}};
  if (key.given.assignment) json["given"] = write_assignment(*key.given.assignment);
  if (key.array) json["variable"] = Json::array({key.array->variable, key.array->level});
  if (key.given.split) json["split"] = write_split(*key.given.split);
  if (const RowSplit& row = key.given.row_split; !row.name.empty())
    json["row_split"] = {{"name", row.name}, {"listed", row.is_listed}, {"named", row.is_named}};
  return json;
}

SeriesKey read_key(const Json& json) {
  SeriesKey key{json.at("template"), json.at("marker"), json.at("channel"), {}, json.at("header")};
  if (json.contains("given")) key.given.assignment = read_assignment(json.at("given"));
  if (json.contains("variable")) key.array = {json.at("variable").at(0), json.at("variable").at(1)};
  if (json.contains("split")) key.given.split = read_split(json.at("split"));
  if (const auto row = json.find("row_split"); row != json.end())
    key.given.row_split = {row->at("name"), row->at("listed"), row->at("named")};
  return key;
}

Json write_files(const SeriesEvidence& evidence) {
  Json json{{"count", evidence.files},
            {"folder", evidence.folder},
            {"patterns", evidence.patterns.values()},
            {"examples", column(evidence.examples.values(), write_example)},
            {"looks", column(evidence.looks.values(), write_look)}};
  for (const Variable& variable : evidence.variable.values()) json["variable"] = write_variable(variable);
  return json;
}

SeriesEvidence read_files(const Json& json) {
  SeriesEvidence evidence{.files = read_count(json.at("count")), .folder = json.at("folder")};
  for (const Json& pattern : json.at("patterns")) evidence.patterns.offer(pattern);
  for (const Json& example : json.at("examples")) evidence.examples.offer(read_example(example));
  if (json.contains("variable")) evidence.variable.offer(read_variable(json.at("variable")));
  for (const Json& look : json.at("looks")) evidence.looks.offer(read_look(look));
  return evidence;
}

}  // namespace pixstat::inline document
