#include "server/api/scan_request.hpp"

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
};

Asked from_query(const http::Fields& query) {
  Asked asked;
  for (const auto& [name, value] : query) {
    if (name == "dataset") {
      asked.datasets.push_back(value);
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
  if (!request.query.empty()) throw misshapen("a POST takes no query");
  const Json body = parse_json(request.body, "the body", Failure::usage);
  if (!body.is_object()) throw misshapen("the body is no JSON object");
  Asked asked;
  for (const auto& [key, value] : body.items()) {
    if (key == "options") {
      if (!value.is_null()) asked.options = options_from_json(value, OptionScope::request);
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

ScanRequest read_scan_request(const http::Request& request, const Roots& roots) {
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
  return scan;
}

}  // namespace pixstat
