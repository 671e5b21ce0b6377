#include "core/document/classes_json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/document/json_fields.hpp"

namespace pixstat::inline document {
namespace {

/// In the order of NoClasses.
constexpr std::array<std::string_view, 5> refusal_names{"", "too_many", "fractions", "bands", "picture"};

ClassValue read_class_value(const Json& json) {
  const auto is_sample = [](const Json& one) { return one.is_number_integer() && one >= 0 && one <= UINT16_MAX; };
  if (json.is_array() && json.size() == 3 && std::all_of(json.begin(), json.end(), is_sample)) return json;
  if (!json.is_number_integer() || std::abs(json.get<double>()) > max_class_number)
    throw std::invalid_argument("it has a bad value of a class");
  return {json.get<int64_t>()};
}

ClassCode read_class_code(const Json& json) {
  const ClassValue value = read_class_value(json);
  const auto at = [&](size_t index) { return static_cast<uint16_t>(value[index]); };
  return value.size() == 1 ? value[0] : code_of_color(at(0), at(1), at(2));
}

Json write_named_value(const ClassValue& value, const std::string& name) {
  Json json{{"value", write_class_value(value)}};
  if (!name.empty()) json["name"] = name;
  return json;
}

Json write_class(const LabelClass& one) {
  Json json = write_named_value(one.value, one.name);
  json.update({{"pixels", one.pixels}, {"images", one.images}, {"pixels_of_images", one.pixels_of_images}});
  return json;
}

LabelClass read_class(const Json& json) {
  return {read_class_value(json.at("value")), json.value("name", ""), read_count(json.at("pixels")),
          read_count(json.at("images")), read_count(json.at("pixels_of_images"))};
}

Json write_legend(const Legend& legend) {
  Json json{
      {"names", column(legend.names, [](const auto& named) { return write_named_value(named.first, named.second); })}};
  if (legend.ignored) json["ignored"] = write_class_value(*legend.ignored);
  return json;
}

Legend read_legend(const Json& json) {
  Legend legend;
  for (const Json& named : json.at("names"))
    legend.names[read_class_value(named.at("value"))] = named.value("name", "");
  if (json.contains("ignored")) legend.ignored = read_class_value(json.at("ignored"));
  return legend;
}

}  // namespace

Json write_class_value(const ClassValue& value) {
  return value.size() == 1 ? Json(value[0]) : Json(value);
}

void write_classes(const Series& series, Json& json) {
  if (!series.has_classes()) return;
  json["classes"] = column(series.classes, write_class);
  if (series.ignored) json["ignored"] = write_class(*series.ignored);
  if (!series.missing_classes.empty()) json["missing_classes"] = column(series.missing_classes, write_class);
}

void read_classes(const Json& json, Series& series) {
  for (const Json& one : json.value("classes", Json::array())) series.classes.push_back(read_class(one));
  if (json.contains("ignored")) series.ignored = read_class(json.at("ignored"));
  for (const Json& one : json.value("missing_classes", Json::array()))
    series.missing_classes.push_back(read_class(one));
}

Json write_class_counts(const ClassCounts& counts) {
  Json json{{"first_path", counts.first_path}};
  if (counts.is_refused()) json["refusal"] = refusal_names.at(static_cast<size_t>(counts.refusal));
  json["values"] = column(counts.values, [](const ClassSums& sums) {
    return Json::array({write_class_value(value_of_code(sums.code)), sums.pixels, sums.images, sums.pixels_of_images});
  });
  return json;
}

ClassCounts read_class_counts(const Json& json) {
  const auto* const refusal = std::ranges::find(refusal_names, json.value("refusal", ""));
  if (refusal == refusal_names.end()) throw std::invalid_argument("it has a bad refusal of classes");
  ClassCounts counts{.refusal = static_cast<NoClasses>(refusal - refusal_names.begin()),
                     .first_path = json.at("first_path")};
  for (const Json& sums : json.at("values"))
    counts.add({read_class_code(sums.at(0)), read_count(sums.at(1)), read_count(sums.at(2)), read_count(sums.at(3))});
  return counts;
}

Json write_legends(const Legends& legends) {
  return {{"described", column(legends.described.values(), write_legend)},
          {"declared", column(legends.declared.values(), write_legend)}};
}

Legends read_legends(const Json& json) {
  Legends legends;
  for (const Json& legend : json.at("described")) legends.described.offer(read_legend(legend));
  for (const Json& legend : json.at("declared")) legends.declared.offer(read_legend(legend));
  return legends;
}

}  // namespace pixstat::inline document
