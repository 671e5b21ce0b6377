#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/text.hpp"
#include "core/document/json_fields.hpp"

namespace pixstat {
namespace {

constexpr unsigned schema_version = 1;

using Statistic = std::optional<double> Channel::*;
constexpr std::array<std::pair<const char*, Statistic>, 5> statistics{
    {{"mean", &Channel::mean},
     {"std", &Channel::std},
     {"min", &Channel::min},
     {"max", &Channel::max},
     {"mean_of_image_stds", &Channel::mean_of_image_stds}}};

Json write_totals(const KindTotals& totals) {
  const auto of = [&](auto get) { return column(totals.channels, get); };
  using Stats = const ChannelStats&;
  // The infinite min and max of a channel without values are written as null.
  return {{"images", totals.images},
          {"fingerprint", totals.fingerprint.text()},
          {"count", of([](Stats stats) { return stats.moments.count; })},
          {"sum", of([](Stats stats) { return to_hex(stats.moments.sum); })},
          {"m2", of([](Stats stats) { return to_hex(stats.moments.m2); })},
          {"min", of(&ChannelStats::min)},
          {"max", of(&ChannelStats::max)},
          {"image_std_sum", of([](Stats stats) { return to_hex(stats.image_std_sum); })},
          {"image_std_count", of(&ChannelStats::image_std_count)}};
}

Json write_problem(const Problem& problem) {
  return {{"path", problem.path}, {"kind", name_of(problem.kind)}, {"message", problem.message}};
}

Json write_warning(const Warning& warning) {
  Json json{{"kind", warning.kind}, {"message", warning.message}};
  if (!warning.exclude.empty()) json["exclude"] = warning.exclude;
  return json;
}

Real read_real(const Json& json) {
  return known(parse_real(json.get<std::string>()), "number in its state");
}

KindTotals read_totals(const Json& json, size_t channels) {
  KindTotals totals{read_count(json.at("images")), read_fingerprint(json), std::vector<ChannelStats>(channels)};
  for (size_t i = 0; i < channels; ++i) {
    const auto at = [&](const char* key) -> const Json& { return cell(json, key, i, channels); };
    ChannelStats& stats = totals.channels[i];
    stats = {{read_count(at("count")), read_real(at("sum")), read_real(at("m2"))},
             read_value(at("min")).value_or(stats.min),
             read_value(at("max")).value_or(stats.max),
             read_real(at("image_std_sum")),
             read_count(at("image_std_count"))};
  }
  return totals;
}

Problem read_problem(const Json& json) {
  const auto* const kind =
      std::find(problem_kind_names.begin(), problem_kind_names.end(), json.at("kind").get<std::string>());
  if (kind == problem_kind_names.end()) throw std::invalid_argument("it has a bad kind of problem");
  return {json.at("path"), static_cast<ProblemKind>(kind - problem_kind_names.begin()), json.at("message")};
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
    document.used_by_kind[known(Kind::parse(name), "kind")] = read_count(count);
  }
  for (const Json& problem : json.at("problems")) document.problems.push_back(read_problem(problem));
  for (const Json& warning : json.at("warnings")) {
    document.warnings.push_back(
        {warning.at("kind"), warning.at("message"), warning.value("exclude", std::vector<std::string>())});
  }

  document.options = options_from_json(json.at("options"), OptionScope::document);
  document.sources = json.at("dataset").at("sources");
  document.fingerprint = read_fingerprint(json.at("dataset"));
  for (const auto& [name, totals] : json.at("state").at("kinds").items()) {
    const Kind kind = known(Kind::parse(name), "kind");
    document.state[kind] = read_totals(totals, kind.channels);
  }
  return document;
}

}  // namespace

std::string write_document(const Document& document) {
  Json json{{"schema", fmt::format("{}/{}", document_schema, schema_version)},
            {"channels", column(document.channels, &Channel::name)}};
  for (const auto& [key, member] : statistics) json[key] = column_of(document.channels, member);
  json["scale"] = json_number(document.scale);
  json["dtype"] = name_of(document.dtype);
  json["count"] = column(document.channels, &Channel::count);
  json["images"] = {
      {"used", document.used}, {"failed", document.failed}, {"skipped", document.skipped}, {"kinds", Json::object()}};
  for (const auto& [kind, count] : document.used_by_kind) json["images"]["kinds"][kind.text()] = count;
  json["problems"] = column(document.problems, write_problem);
  json["warnings"] = column(document.warnings, write_warning);
  json["options"] = options_to_json(document.options, OptionScope::document);
  json["dataset"] = {{"sources", document.sources}, {"fingerprint", document.fingerprint.text()}};
  json["state"]["kinds"] = Json::object();
  for (const auto& [kind, totals] : document.state) json["state"]["kinds"][kind.text()] = write_totals(totals);
  return json_text(json);
}

Document read_document(std::string_view text, std::string_view what) {
  return read_as_document(text, what, read);
}

}  // namespace pixstat
