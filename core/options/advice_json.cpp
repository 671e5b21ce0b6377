#include "core/options/advice_json.hpp"

#include <nlohmann/json.hpp>

#include "core/base/advice.hpp"
#include "core/base/text.hpp"
#include "core/options/table.hpp"

namespace pixstat::inline options {
namespace {

/// With the types that the options have in a document or a request.
Json advised_options(const Advice& advice) {
  using enum OptionSpec::Type;
  Json json = Json::object();
  for (const auto& [name, value] : advice.options) {
    const OptionSpec spec = request_option(name);
    const std::optional<double> as_number = spec.type == number ? parse_number<double>(value) : std::nullopt;
    if (value.empty()) {
      json[name] = nullptr;
    } else if (spec.advice_adds()) {
      json[name].push_back(value);
    } else if (spec.type == flag) {
      json[name] = true;
    } else {
      json[name] = as_number ? json_number(*as_number) : Json(value);
    }
  }
  return json;
}

Advice advice_from(const Json& options, std::string note) {
  Advice advice{.note = std::move(note)};
  for (const auto& [name, values] : options.items()) {
    const OptionSpec* const spec = find_option(name);
    if (spec == nullptr || spec->scope == OptionScope::process) continue;
    if (values.is_null()) advice.options.emplace_back(name, "");
    for (const Json& value : values) advice.options.emplace_back(name, value_text(value));  // A scalar yields itself.
  }
  return advice;
}

}  // namespace

void write_advice(const std::vector<Advice>& advice, Json& holder) {
  for (const Advice& each : advice)
    holder["advice"].push_back({{"options", advised_options(each)}, {"note", each.note}});
  if (advice.size() == 1) holder["options"] = advised_options(advice.front());
  if (const auto globs = excluded_by(advice); !globs.empty()) holder["exclude"] = globs;
}

std::vector<Advice> read_advice(const Json& holder) {
  std::vector<Advice> advice;
  for (const Json& each : holder.value("advice", Json::array()))
    advice.push_back(advice_from(each.at("options"), each.at("note")));
  std::erase_if(advice, [](const Advice& each) { return each.options.empty(); });
  return advice;
}

}  // namespace pixstat::inline options
