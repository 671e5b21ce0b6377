#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/document/json_fields.hpp"
#include "core/document/kind_group.hpp"
#include "core/document/results.hpp"
#include "core/document/state_json.hpp"
#include "core/options/table.hpp"

namespace pixstat::inline document {
namespace {

constexpr unsigned schema_version = 1;

using Statistic = std::optional<double> Channel::*;
constexpr std::array<std::pair<const char*, Statistic>, 5> statistics{
    {{"mean", &Channel::mean},
     {"std", &Channel::std},
     {"min", &Channel::min},
     {"max", &Channel::max},
     {"mean_of_image_stds", &Channel::mean_of_image_stds}}};

Json write_sampling(const Document& document) {
  const Sampling& sampling = document.sampling.value();
  return {{"note", fmt::format("these numbers are an estimate from {} of {}; each error is half a 95% interval",
                               with_commas(document.used), count_of(sampling.population, "image"))},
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

Series read_series(const Json& json) {
  Series series{
      .place = json.at("place"), .channel = json.value("channel", ""), .images = read_count(json.at("images"))};
  for (const Role role : {Role::channel, Role::labels, Role::depth, Role::auxiliary, Role::stray}) {
    if (json.at("role") == name_of(role)) series.role = role;
  }
  for (const Json& kind : json.at("kinds")) series.kinds.push_back(read_kind(kind));
  return series;
}

Document read(const Json& json) {
  check_schema(json, document_schema, schema_version);
  Document document;
  const size_t channels = json.at("channels").size();
  for (size_t i = 0; i < channels; ++i) {
    Channel channel{json.at("channels").at(i), read_count(cell(json, "count", i, channels))};
    for (const auto& [key, member] : statistics) channel.*member = read_value(cell(json, key, i, channels));
    document.channels.push_back(std::move(channel));
  }
  document.scale = json.at("scale");
  document.dtype = known(parse_sample_type(json.at("dtype").get<std::string>()), "dtype");

  const Json& images = json.at("images");
  document.used = read_count(images.at("used"));
  document.failed = read_count(images.at("failed"));
  document.skipped = read_count(images.at("skipped"));
  for (const auto& [name, count] : images.at("kinds").items()) {
    document.used_by_kind[read_kind(name)] = read_count(count);
  }
  for (const Json& problem : json.at("problems")) document.problems.push_back(read_problem(problem));
  for (const Json& file : json.value("skipped_files", Json::array()))
    document.skipped_files.push_back({file.at("path"), file.at("what")});
  for (const Json& warning : json.at("warnings")) document.warnings.push_back(read_warning(warning));
  for (const Json& series : json.value("series", Json::array())) document.series.push_back(read_series(series));
  document.options = options_from_json(json.at("options"), OptionScope::document);
  document.sources = json.at("dataset").at("sources");
  document.fingerprint = read_fingerprint(json.at("dataset"));
  if (json.contains("sampling")) document.sampling = read_sampling(json.at("sampling"), channels);
  document.state = std::make_shared<State>(read_state(json.at("state"), document));
  if (KindGroup(document).kind().channels != channels)
    throw std::invalid_argument("its state does not fit its channels");
  return document;
}

}  // namespace

std::string write_document(const Document& document) {
  Json json{{"schema", fmt::format("{}/{}", document_schema, schema_version)},
            {"channels", column(document.channels, &Channel::name)}};
  for (const auto& [key, member] : statistics) json[key] = column_of(document.channels, member);
  if (document.sampling) json["sampling"] = write_sampling(document);
  json["scale"] = json_number(document.scale);
  json["dtype"] = name_of(document.dtype);
  json["count"] = column(document.channels, &Channel::count);
  json["images"] = {
      {"used", document.used}, {"failed", document.failed}, {"skipped", document.skipped}, {"kinds", Json::object()}};
  for (const auto& [kind, count] : document.used_by_kind) json["images"]["kinds"][kind.text()] = count;
  if (const uint64_t frames = frames_of(document); frames > 0) json["images"]["frames"] = frames;
  if (!document.series.empty()) json["series"] = column(document.series, write_series);
  json["problems"] = column(document.problems, write_problem);
  for (const SkippedFile& file : document.skipped_files)
    json["skipped_files"].push_back({{"path", file.path}, {"what", file.what}});
  json["warnings"] = column(document.warnings, write_warning);
  json["options"] = options_to_json(document.options, OptionScope::document);
  json["dataset"] = {{"sources", document.sources}, {"fingerprint", document.fingerprint.text()}};
  write_results(document, json);
  if (document.state) json["state"] = write_state(document);
  return json_text(json);
}

Document read_document(std::string_view text, std::string_view what) {
  return document_from_json(parse_document(text, what), what);
}

Document document_from_json(const Json& json, std::string_view what) {
  return read_as_document(json, what, read);
}

}  // namespace pixstat::inline document
