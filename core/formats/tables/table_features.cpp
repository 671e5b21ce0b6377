#include "core/formats/tables/table_features.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/base/json.hpp"

namespace pixstat::inline formats {
namespace {

/// A list is written as [FEATURE], or as an object with the key "feature".
void collect_feature_types(const Json& feature, const std::string& name, FeatureTypes& types) {
  if (feature.is_array() && !feature.empty()) collect_feature_types(feature.front(), name, types);
  if (!feature.is_object()) return;
  if (const auto type = feature.find("_type"); type != feature.end() && type->is_string()) {
    if (feature.contains("feature")) return collect_feature_types(feature.at("feature"), name, types);
    const auto mode = feature.find("mode");
    FeatureType& own = types[name] = {type->get<std::string>(),
                                      mode != feature.end() && mode->is_string() ? mode->get<std::string>() : ""};
    for (const Json& one : own.name == "ClassLabel" ? feature.value("names", Json()) : Json())
      own.class_names.push_back(one.is_string() ? one.get<std::string>() : one.dump());
    return;
  }
  for (const auto& [key, inner] : feature.items())
    collect_feature_types(inner, name.empty() ? key : fmt::format("{}.{}", name, key), types);
}

}  // namespace

FeatureTypes feature_types(const std::string& text) try {
  FeatureTypes types;
  if (!text.empty()) collect_feature_types(parse_json(text, "", Failure::data).at("info").at("features"), "", types);
  return types;
} catch (const std::exception&) {
  return {};  // The content then decides.
}

}  // namespace pixstat::inline formats
