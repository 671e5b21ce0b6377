#include "server/api/stats_request.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/text.hpp"

namespace pixstat {
namespace {

constexpr std::string_view body_shape = R"(the body is {"sources": ["ROOT/sub"], "options": {...}})";

struct Asked {
  std::vector<std::string> datasets;
  Options options;
  const Target* format = nullptr;
};

Asked from_query(const http::Fields& query) {
  Asked asked;
  for (const auto& [name, value] : query) {
    if (name == "dataset") {
      asked.datasets.push_back(value);
    } else if (name == "format") {
      asked.format = &target_named(value);
    } else {
      set_option(asked.options, request_option(name), value, name);
    }
  }
  return asked;
}

Asked from_body(const http::Request& request) {
  const auto misshapen = [](const std::string& fault) {
    return Error(Failure::usage, fmt::format("{}; {}", fault, body_shape));
  };
  const auto is_format = [](const auto& parameter) { return parameter.first == "format"; };
  if (!std::all_of(request.query.begin(), request.query.end(), is_format))
    throw misshapen("a POST's query takes only format");
  const Json body = parse_json(request.body, "the body", Failure::usage);
  if (!body.is_object()) throw misshapen("the body is no JSON object");
  Asked asked = from_query(request.query);
  for (const auto& [key, value] : body.items()) {
    if (key == "options") {
      if (!value.is_null()) asked.options = options_from_json(value, OptionScope::request);
    } else if (key == "format" && value.is_string()) {
      asked.format = &target_named(value.get<std::string>());
    } else if (key != "sources") {
      throw misshapen(fmt::format("there is no key '{}'", printable(key.substr(0, 80))));
    } else if (value.is_array() && std::all_of(value.begin(), value.end(), std::mem_fn(&Json::is_string))) {
      asked.datasets = value;
    } else {
      throw misshapen("sources is no array of strings");
    }
  }
  return asked;
}

}  // namespace

StatsRequest read_stats_request(const http::Request& request, const Roots& roots) {
  const bool in_query = request.method == "GET";
  const Asked asked = in_query ? from_query(request.query) : from_body(request);
  if (asked.datasets.empty() && asked.options.list.empty()) {
    throw Error(Failure::usage,
                fmt::format("there is nothing to scan; {}, and the roots are {}",
                            in_query ? "add ?dataset=ROOT/sub" : body_shape, printable(list_of(roots.names()))));
  }
  ScanRequest scan{.options = asked.options, .fence = roots.fence()};
  for (const std::string& dataset : asked.datasets) scan.sources.push_back(roots.locate(dataset));
  if (!asked.options.list.empty()) scan.list_location = roots.locate(asked.options.list).location;
  return {std::move(scan), asked.format};
}

}  // namespace pixstat
