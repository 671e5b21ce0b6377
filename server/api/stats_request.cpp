#include "server/api/stats_request.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "server/api/results.hpp"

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
      asked.format = &result_format(value);
    } else if (name == "name") {
      throw Error(Failure::usage, "name is an upload's; name a dataset with ?dataset=ROOT/sub");
    } else {
      set_option(asked.options, request_option(name, {"dataset", "format", "name"}), value, name);
    }
  }
  return asked;
}

Asked from_body(const std::string& text) {
  const auto misshapen = [](const std::string& fault) {
    return Error(Failure::usage, fmt::format("{}; {}", fault, body_shape));
  };
  const Json body = parse_json(text, "the body", Failure::usage);
  if (!body.is_object()) throw misshapen("the body is no JSON object");
  Asked asked;
  for (const auto& [key, value] : body.items()) {
    if (key == "options") {
      if (!value.is_null()) asked.options = options_from_json(value, OptionScope::request);
    } else if (key == "format") {
      if (!value.is_null()) asked.format = &result_format(value.is_string() ? value.get<std::string>() : value.dump());
    } else if (key != "sources") {
      throw misshapen(no_such("key", key, {"sources", "options", "format"}));
    } else if (value.is_array() && std::all_of(value.begin(), value.end(), std::mem_fn(&Json::is_string))) {
      asked.datasets = value;
    } else {
      throw misshapen("sources is no array of strings");
    }
  }
  return asked;
}

StatsRequest located(const Asked& asked, const Roots& roots, std::string_view advice) {
  if (asked.datasets.empty() && asked.options.list.empty()) {
    throw Error(Failure::usage, fmt::format("there is nothing to scan; {}, and the roots are {}", advice,
                                            printable(list_of(roots.names()))));
  }
  ScanRequest scan{.options = asked.options, .fence = roots.fence()};
  for (const std::string& dataset : asked.datasets) scan.sources.push_back(roots.locate(dataset));
  if (!asked.options.list.empty()) scan.list_location = roots.locate(asked.options.list).location;
  if (!asked.options.mask.empty()) scan.mask_location = roots.locate(asked.options.mask).location;
  return {std::move(scan), asked.format};
}

}  // namespace

StatsRequest read_query_request(const http::Fields& query, const Roots& roots) {
  return located(from_query(query), roots, "add ?dataset=ROOT/sub");
}

StatsRequest read_json_request(const std::string& body, const Roots& roots) {
  return located(from_body(body), roots, body_shape);
}

StatsRequest read_upload_request(const http::Fields& query, std::shared_ptr<Pipe> upload) {
  std::string name;
  http::Fields others;
  for (const auto& field : query) {
    if (field.first == "name") name = name_in(field.second);
    if (field.first != "name") others.push_back(field);
  }
  const Asked asked = from_query(others);
  if (!asked.datasets.empty() || !asked.options.list.empty() || !asked.options.mask.empty()) {
    throw Error(
        Failure::usage,
        "an upload is scanned by itself, without dataset, list or mask; to name datasets, use GET or a JSON body");
  }
  return {{.sources = {{name.empty() ? "upload" : name, name, std::move(upload)}}, .options = asked.options},
          asked.format};
}

const Target* read_format(const http::Fields& query) {
  const Target* format = nullptr;
  for (const auto& [name, value] : query) {
    if (name != "format") {
      throw Error(Failure::usage,
                  fmt::format("here the query takes only format, not '{}'", printable(name.substr(0, 80))));
    }
    format = &result_format(value);
  }
  return format;
}

std::string write_json_request(const ScanRequest& scan) {
  Json sources = Json::array();
  for (const Source& source : scan.sources) sources.push_back(source.label);
  const Json request{{"sources", std::move(sources)}, {"options", options_to_json(scan.options, OptionScope::request)}};
  std::string text = json_text(request);
  if (Json::parse(text) != request) {
    throw Error(Failure::usage, "a job takes only names and globs that are UTF-8; in a glob, write * for other bytes");
  }
  return text;
}

}  // namespace pixstat
