#include "core/document/json_fields.hpp"

#include <fmt/format.h>

#include "core/document/migrations.hpp"
#include "core/options/advice_json.hpp"

namespace pixstat::inline document {

void check_schema(const Json& json, std::string_view name, unsigned newest) {
  const std::string schema = json.at("schema");
  const auto parts = split(schema, '/');
  const unsigned version = parts.size() == 2 && parts[0] == name ? parse_number<unsigned>(parts[1]).value_or(0) : 0;
  if (version == 0) throw std::invalid_argument("it has another program's schema");
  if (version > newest) {
    throw std::invalid_argument(fmt::format("it is {}, and this pixstat reads up to {}/{}", schema, name, newest));
  }
}

bool has_schema_key(const Json& json) {
  return json.contains("schema");
}

uint64_t read_count(const Json& json) {
  return known(json.is_number_unsigned() ? std::optional(json.get<uint64_t>()) : std::nullopt, "count");
}

std::optional<double> read_value(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(json.get<double>());
}

Fingerprint read_fingerprint(const Json& json) {
  return known(Fingerprint::parse(json.at("fingerprint").get<std::string>()), "fingerprint");
}

const Json& cell(const Json& json, const char* key, size_t index, size_t channels) {
  const Json& values = json.at(key);
  if (!values.is_array() || values.size() != channels) {
    throw std::invalid_argument(fmt::format("its {} does not have one value for each channel", key));
  }
  return values[index];
}

Json write_problem(const Problem& problem) {
  return {{"path", problem.path}, {"kind", name_of(problem.kind)}, {"message", problem.message}};
}

Json write_warning(const Warning& warning) {
  Json json{{"kind", warning.kind}, {"message", warning.message}};
  write_advice(warning.advice, json);
  return json;
}

Problem read_problem(const Json& json) {
  const auto* const kind =
      std::find(problem_kind_names.begin(), problem_kind_names.end(), json.at("kind").get<std::string>());
  if (kind == problem_kind_names.end()) throw std::invalid_argument("it has a bad kind of problem");
  return {json.at("path"), static_cast<ProblemKind>(kind - problem_kind_names.begin()), json.at("message")};
}

Json write_sampling(const Sampling& sampling, uint64_t used) {
  return {{"note", fmt::format("this is an estimate from a sample of {} out of {}; each error is half a 95% interval",
                               with_commas(used), with_commas(sampling.population))},
          {"population", sampling.population},
          {"mean_error", column(sampling.mean_error, or_null)},
          {"std_error", column(sampling.std_error, or_null)}};
}

Sampling read_sampling(const Json& json, size_t channels) {
  Sampling sampling{read_count(json.at("population"))};
  for (size_t i = 0; i < channels; ++i) {
    sampling.mean_error.push_back(read_value(cell(json, "mean_error", i, channels)));
    sampling.std_error.push_back(read_value(cell(json, "std_error", i, channels)));
  }
  return sampling;
}

Warning read_warning(const Json& json) {
  return {json.at("kind"), json.at("message"), read_advice(migrated_warning(json))};
}

Kind read_kind(const std::string& text) {
  return known(Kind::parse(text), "kind");
}

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json or_null(std::optional<double> value) {
  return value ? Json(*value) : Json();
}

void append_key(Json& object, const std::string& key, Json value) {
  object.get_ref<Json::object_t&>().emplace_back(key, std::move(value));
}

Json column_of(const std::vector<Channel>& channels, std::optional<double> Channel::*statistic) {
  return column(channels, [&](const Channel& channel) { return or_null(channel.*statistic); });
}

}  // namespace pixstat::inline document
