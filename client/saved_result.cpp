#include "client/saved_result.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "client/server_client.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/fs/url.hpp"
#include "server/http/url.hpp"

namespace pixstat::inline client {
namespace {

/// The parts of a route: v1, results, NAME and VERSION.
constexpr size_t route_parts = 4;

/// It does not repeat the URL, which may hold a secret.
Error not_a_results_url() {
  return {Failure::usage,
          "a URL must be that of a saved result, as in http://HOST:PORT/v1/results/NAME/VERSION, where VERSION may be "
          "latest; download any other document first"};
}

void take_choice(const http::Fields& query, SavedResult& result) {
  for (const auto& [key, value] : query) {
    if (key != "input" && key != "split")
      throw Error(Failure::usage, "the query of a saved result's URL may have only input and split");
    (key == "input" ? result.input : result.split) = value;
  }
}

}  // namespace

SavedResult SavedResult::at(const std::string& url) {
  const std::optional<http::Url> parsed = http::parse_url(url);
  if (!parsed || parsed->host.empty()) throw not_a_results_url();
  if (base::split(url, '/').at(2).find('@') != std::string_view::npos)
    throw Error(Failure::usage, "a saved result's URL takes no user or password; set PIXSTAT_READ_TOKEN instead");
  const std::vector<std::string_view> parts = base::split(parsed->path, '/');
  if (parts.size() <= route_parts) throw not_a_results_url();
  const auto route = std::span(parts).last(route_parts);
  if (route[0] != "v1" || route[1] != "results") throw not_a_results_url();
  const std::string prefix = fmt::format("{}", fmt::join(parts.begin(), parts.end() - route_parts, "/"));
  SavedResult result{
      fmt::format("{}://{}{}", parsed->scheme, parsed->authority(), percent_encoded(prefix, /*keep_slashes=*/true)),
      {valid_dataset_name(route[2]), valid_version(route[3])}};
  take_choice(parsed->query, result);
  return result;
}

SavedResult SavedResult::read(const std::string& server, const Json& json) {
  const auto text = [&](const char* key) {
    return json.contains(key) && json[key].is_string() ? json[key].get<std::string>() : "";
  };
  if (text("name").empty()) throw Error(Failure::data, server + " does not look like a pixstat server");
  return {server,
          {valid_dataset_name(text("name")), valid_version(text("version"))},
          text("input"),
          text("split"),
          text("group")};
}

std::string SavedResult::route() const {
  std::string text = place.route();
  if (!input.empty()) text += "?input=" + percent_encoded(input);
  if (!split.empty()) text += (input.empty() ? "?split=" : "&split=") + percent_encoded(split);
  return text;
}

Json SavedResult::json() const {
  Json json{{"name", place.name}, {"version", place.version}, {"url", url()}};
  if (!input.empty()) json["input"] = input;
  if (!split.empty()) json["split"] = split;
  if (!group.empty()) json["group"] = group;
  return json;
}

std::string download_result(const SavedResult& result) {
  std::string text;
  const auto take = [&](const HttpResponse& /*head*/, Bytes piece) {
    if (text.size() + piece.size() > limits::document_bytes) {
      throw Error(Failure::data, fmt::format("{} is not a document: it has more than {}", result.url(),
                                             count_of(limits::document_bytes, "byte")));
    }
    text += as_text(piece);
  };
  ServerClient(result.server).ask({.url = result.route(), .download = take});
  return text;
}

SaveOutcome save_on_server(const std::string& url, const VersionName& name, std::string document) {
  ServerClient server(url);
  const HttpResponse response =
      server.ask({.method = name.version.empty() ? "POST" : "PUT", .url = name.route(), .body = std::move(document)});
  return {SavedResult::read(server.url(), parse_response(response.body)), response.status == 201};
}

std::vector<SavedResult> find_on_server(const std::string& url, const Fingerprint& fingerprint) {
  ServerClient server(url);
  const Json found =
      parse_response(server.ask({.url = "v1/results?fingerprint=" + percent_encoded(fingerprint.text())}).body);
  if (!found.contains("results")) throw Error(Failure::data, server.url() + " does not look like a pixstat server");
  std::vector<SavedResult> results;
  for (const Json& each : found["results"]) results.push_back(SavedResult::read(server.url(), each));
  return results;
}

}  // namespace pixstat::inline client
