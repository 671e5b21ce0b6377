#include "core/layout/description.hpp"

#include <nlohmann/json.hpp>

#include "core/base/json.hpp"
#include "core/base/path.hpp"
#include "core/storage/byte_source.hpp"

namespace pixstat {

std::optional<Description> Description::read(const ByteSource& file) try {
  if (file.size() > limits::description_bytes) return std::nullopt;
  Buffer text(file.size());
  const Json json = parse_json(as_text(text.bytes().first(file.read_at(0, text.writable()))), "it", Failure::data);
  const Json& names = json.at(json.contains("channel_names") ? "channel_names" : "modality");
  Description description;
  for (size_t i = 0; i < names.size(); ++i) description.channel_names.push_back(names.at(std::to_string(i)));
  const Json ignore = json.value("/labels/ignore"_json_pointer, Json());
  if (ignore.is_number()) description.ignore_label = ignore;
  if (ignore.is_string()) description.ignore_label = std::stoll(ignore.get<std::string>());
  return description;
} catch (const std::system_error&) {
  throw;
} catch (const std::exception&) {
  return std::nullopt;  // Many other tools write a file of this name.
}

bool Description::is_name(std::string_view path) {
  return name_in(path) == "dataset.json";
}

}  // namespace pixstat
