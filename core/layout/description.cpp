#include "core/layout/description.hpp"

#include <nlohmann/json.hpp>

#include "core/base/json.hpp"
#include "core/base/path.hpp"

namespace pixstat {

std::optional<Description> Description::parse(std::string_view text) try {
  const Json json = parse_json(text, "it", Failure::data);
  const Json& names = json.at(json.contains("channel_names") ? "channel_names" : "modality");
  Description description;
  for (size_t i = 0; i < names.size(); ++i) description.channel_names.push_back(names.at(std::to_string(i)));
  const Json ignore = json.value("/labels/ignore"_json_pointer, Json());
  if (ignore.is_number()) description.ignore_label = ignore;
  if (ignore.is_string()) description.ignore_label = std::stoll(ignore.get<std::string>());
  return description;
} catch (const std::exception&) {
  return std::nullopt;  // Many other tools write a file of this name.
}

bool Description::is_name(std::string_view path) {
  return name_in(path) == "dataset.json";
}

}  // namespace pixstat
