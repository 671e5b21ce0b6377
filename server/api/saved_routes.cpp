#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "core/document/json_fields.hpp"
#include "server/api/comparison.hpp"
#include "server/api/routes.hpp"
#include "server/api/stats_request.hpp"
#include "server/saved/redaction.hpp"

namespace pixstat::inline api {
namespace {

/// An audit keeps about 200 bytes of each image. A larger result can be saved by its job.
constexpr uint64_t max_saved_body_bytes = uint64_t{256} << 20;

VersionName place_of(const Call& call) {
  return {valid_dataset_name(call.argument), valid_version(call.second_argument)};
}

/// `key` is that of an input's name.
void apply_alias(Json& json, const char* key, const Call& call) {
  if (call.is_reader && json.contains("alias")) json[key] = Json(json["alias"]);
  json.erase("alias");
}

Json describe(const SavedVersion& version, const Call& call) {
  Json json{{"name", version.place.name}, {"version", version.place.version}, {"time", timestamp(version.saved_ms)}};
  json.update(Json::parse(version.numbers));
  for (Json& input : json["inputs"]) apply_alias(input, "name", call);
  return json;
}

/// As much of the result as the caller may see.
Document visible_document(const Call& call, const SavedVersion& version) {
  const Document document = read_document(call.backend.saved.document(version), "the result");
  return call.is_reader ? redacted(document, version.place.text()) : document;
}

http::Response saved_response(const Call& call, const SavedVersion& version, const ResultForm& form) {
  if (!call.is_reader) return result_response(call.backend.saved.document(version), form);
  Json json = parse_document(write_document(choose(visible_document(call, version), form.input, form.split)), "it");
  json["redacted"] = true;
  return result_response(json_text(json), {form.format});
}

/// The job whose result is to be saved. None if the body is the document itself.
std::optional<std::string> job_named_in(const std::string& text) {
  const Json body = parse_json(text, "the body", Failure::usage, {.keys = limits::groups});
  if (body.contains("schema")) return std::nullopt;
  if (body.is_object() && body.size() == 1 && body.value("job", Json()).is_string()) return body["job"];
  throw Error(Failure::usage, R"(the body must be a document, or {"job": "ID"})");
}

http::Response save(const VersionName& place, const Call& call) {
  const std::optional<std::string> job = job_named_in(call.request->body);
  if (auto refusal = job ? refusal_for_result(call.backend.jobs.find(*job)) : std::nullopt) return std::move(*refusal);
  try {
    const auto [version, is_new] =
        call.backend.saved.save(place, job ? call.backend.jobs.result(*job) : call.request->body);
    http::Response response = current_json(describe(version, call));
    response.status = is_new ? 201 : 200;
    response.headers.emplace_back("Location", '/' + version.place.route());
    return response;
  } catch (const VersionConflict& conflict) {
    return http::problem(409, conflict.what());
  }
}

http::Response list_datasets(const Call& call) {
  const auto describe_dataset = [&](const SavedResults::Dataset& dataset) {
    Json json = describe(dataset.latest, call);
    json["versions"] = dataset.versions;
    return json;
  };
  return current_json({{"can_save", call.backend.saved.can_save() && !call.is_reader},
                       {"results", column(call.backend.saved.datasets(), describe_dataset)}});
}

http::Response list_matches(std::optional<Fingerprint> fingerprint, const Call& call) {
  const auto describe_match = [&](const SavedResults::Match& match) {
    Json json{{"name", match.place.name}, {"version", match.place.version}};
    json.update(Json::parse(match.choice));
    apply_alias(json, "input", call);
    if (call.is_reader) json.erase("group");  // It is a folder's name.
    return json;
  };
  return current_json({{"results", column(call.backend.saved.matches(fingerprint), describe_match)}});
}

}  // namespace

http::Admission admit_saved_body(const http::Request& /*request*/) {
  return {.max_body_bytes = max_saved_body_bytes};
}

void post_result(const Call& call) {
  call.respond_later(std::bind_front(save, VersionName{valid_dataset_name(call.argument)}));
}

void put_result(const Call& call) {
  call.respond_later(std::bind_front(save, VersionName::parse(place_of(call).text())));
}

void delete_result(const Call& call) {
  call.respond_later([place = place_of(call)](const Call& later) {
    later.backend.saved.remove(place);
    return http::Response{.status = 204};
  });
}

void get_result(const Call& call) {
  call.respond_later([place = place_of(call), form = read_result_form(call.request->query)](const Call& later) {
    const SavedVersion version = later.backend.saved.find(place);
    const std::string key = fmt::format("{} {}{}", later.is_reader ? "redacted" : "saved", version.id, form.key());
    std::optional<http::Response> response = later.backend.recent_results.find(key);
    if (!response) later.backend.recent_results.keep(key, response.emplace(saved_response(later, version, form)));
    response->headers.emplace_back("Content-Location", '/' + version.place.route());
    return apply_if_none_match(std::move(*response), *later.request);
  });
}

void get_result_comparison(const Call& call) {
  const ComparisonQuery query = read_comparison_query(call.request->query, "VERSION or ?with=NAME@VERSION");
  const VersionName first = place_of(call);
  const VersionName second = query.other ? VersionName::parse_version(*query.other, first.name) : first;
  call.respond_later([=](const Call& later) {
    const auto result = [&](const VersionName& place) {
      return visible_document(later, later.backend.saved.find(place));
    };
    return comparison_response({result(first), result(second)}, query.choice, {first.text(), second.text()});
  });
}

void get_versions(const Call& call) {
  const std::optional<std::string> before = call.parameter("before");
  const std::optional<std::string> given_limit = call.parameter("limit");
  const std::optional<int64_t> limit = given_limit ? parse_number<int64_t>(*given_limit) : std::nullopt;
  if (given_limit && !(limit > 0)) throw Error(Failure::usage, "limit takes a whole number from 1");
  call.respond_later([name = valid_dataset_name(call.argument), before = before ? valid_version(*before) : "",
                      limit](const Call& later) {
    return current_json({{"versions", column(later.backend.saved.versions(name, before, limit),
                                             [&](const SavedVersion& version) { return describe(version, later); })}});
  });
}

void get_results(const Call& call) {
  const std::optional<std::string> given = call.parameter("fingerprint");
  const std::optional<Fingerprint> fingerprint = given ? Fingerprint::parse(lower_case(trimmed(*given))) : std::nullopt;
  if (given && !fingerprint) throw Error(Failure::usage, "fingerprint takes xxh3: and 32 hexadecimal digits");
  if (!call.is_true("latest")) return call.respond_later(std::bind_front(list_matches, fingerprint));
  if (given) throw Error(Failure::usage, "give either fingerprint or latest");
  call.respond_later(list_datasets);
}

}  // namespace pixstat::inline api
