#include "server/api/stats_request.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/advice.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline api {
namespace {

constexpr std::string_view body_shape = R"(the body must be {"sources": ["ROOT/sub"], "options": {...}})";

struct ParsedRequest {
  std::vector<std::string> datasets;
  Options options;
  const Target* format = nullptr;
  std::optional<VersionName> save;
};

ParsedRequest from_query(const http::Fields& query) {
  ParsedRequest parsed;
  for (const auto& [name, value] : query) {
    if (name == "dataset") {
      parsed.datasets.push_back(value);
    } else if (name == "format") {
      parsed.format = &result_format(value);
    } else if (name == "name") {
      throw Error(Failure::usage, "name is only for uploads; select a dataset with ?dataset=ROOT/sub");
    } else {
      set_option(parsed.options, request_option(name, {"dataset", "format", "name"}), value, name);
    }
  }
  return parsed;
}

ParsedRequest from_body(const std::string& text) {
  const auto malformed = [](const std::string& fault) {
    return Error(Failure::usage, fmt::format("{}; {}", fault, body_shape));
  };
  const Json body = parse_json(text, "the body", Failure::usage);
  if (!body.is_object()) throw malformed("the body is not a JSON object");
  ParsedRequest parsed;
  const std::vector<std::string> keys{"sources", "options", "format", "save"};
  for (const auto& [key, value] : body.items()) {
    if (std::ranges::count(keys, key) == 0) throw malformed(no_such("key", key, keys));
    if (key == "sources") {
      if (!value.is_array() || !std::all_of(value.begin(), value.end(), std::mem_fn(&Json::is_string)))
        throw malformed("sources is not an array of strings");
      parsed.datasets = value;
    }
    if (value.is_null()) continue;
    if (key == "options") parsed.options = options_from_json(value, OptionScope::request);
    if (key == "format") parsed.format = &result_format(value_text(value));
    if (key == "save" && !value.is_string()) throw malformed("save is not a string");
    if (key == "save") parsed.save = VersionName::parse(value_text(value));
  }
  return parsed;
}

/// With the name of the file that is sent.
std::pair<ParsedRequest, std::string> from_upload_query(const http::Fields& query) {
  std::string name;
  http::Fields others;
  for (const auto& field : query) {
    if (field.first == "name") name = name_in(field.second);
    if (field.first != "name") others.push_back(field);
  }
  ParsedRequest parsed = from_query(others);
  if (!parsed.datasets.empty())
    throw Error(Failure::usage, "an upload cannot be combined with dataset; to scan datasets, use GET or a JSON body");
  return {std::move(parsed), name};
}

/// The files that the options name lie in the roots.
StatsRequest with_options(const ParsedRequest& parsed, std::vector<Source> sources, const Roots& roots) {
  const Options& options = parsed.options;
  const auto locate = [&](std::string_view option, const std::string& name) {
    std::string location;
    if (!name.empty()) blame_option(option, [&] { location = roots.locate(name).location; });
    return location;
  };
  const std::string_view list_option = sources.empty() ? "" : "list";
  return {{.sources = std::move(sources),
           .options = options,
           .list_location = locate(list_option, options.list),
           .mask_location = locate("mask", options.mask),
           .roots = roots.allowed_roots(),
           .exclude_from_location = locate("exclude_from", options.exclude_from),
           // With a text, it is only a name.
           .config_location = options.project.empty() ? locate("config", options.config) : ""},
          parsed.format,
          parsed.save};
}

StatsRequest located(const ParsedRequest& parsed, const Roots& roots, std::string_view advice) {
  if (parsed.datasets.empty() && parsed.options.list.empty()) {
    throw Error(Failure::usage, fmt::format("there is nothing to scan; {}, and the roots are {}", advice,
                                            printable(list_of(roots.names()))));
  }
  std::vector<Source> sources;
  for (const std::string& dataset : parsed.datasets) sources.push_back(roots.locate(dataset));
  return with_options(parsed, std::move(sources), roots);
}

}  // namespace

StatsRequest read_query_request(const http::Fields& query, const Roots& roots) {
  return located(from_query(query), roots, "add ?dataset=ROOT/sub");
}

StatsRequest read_json_request(const std::string& body, const Roots& roots) {
  return located(from_body(body), roots, body_shape);
}

ScanRequest read_listing_request(const http::Request& request, const Roots& roots) {
  const bool has_body = request.method == "POST";
  ParsedRequest parsed = has_body ? from_body(request.body) : from_query(request.query);
  if (parsed.format != nullptr) throw Error(Failure::usage, "a listing is always JSON, and takes no format");
  Json options = options_to_json(parsed.options, OptionScope::request);
  for (const OptionSpec& spec : option_specs()) {
    if (!takes_option("ls", spec)) options.erase(std::string(spec.name));
  }
  parsed.options = options_from_json(options, OptionScope::request);
  ScanRequest listing = located(parsed, roots, has_body ? body_shape : "add ?dataset=ROOT/sub").scan;
  listing.command = "ls";
  return listing;
}

void check_upload_request(const http::Fields& query) {
  from_upload_query(query);
}

StatsRequest read_upload_request(const http::Fields& query, std::shared_ptr<Pipe> upload, const Roots& roots) {
  const auto [parsed, name] = from_upload_query(query);
  return with_options(parsed, {{name.empty() ? "upload" : name, name, std::move(upload)}}, roots);
}

ResultForm read_result_form(const http::Fields& query) {
  for (const auto& [name, value] : query) {
    if (name != "format" && name != "input" && name != "split") {
      throw Error(Failure::usage,
                  fmt::format("this route accepts only the query parameters format, input and split, not '{}'",
                              printable(name.substr(0, 80))));
    }
  }
  const ParsedRequest parsed = from_query(query);
  return {parsed.format, parsed.options.input, parsed.options.split};
}

std::string write_json_request(const ScanRequest& scan, const std::optional<VersionName>& save) {
  Json sources = Json::array();
  for (const Source& source : scan.sources) sources.push_back(source.label);
  Json request{{"sources", std::move(sources)}, {"options", options_to_json(scan.options, OptionScope::request)}};
  if (save) request["save"] = save->text();
  std::string text = json_text(request);
  if (Json::parse(text) != request) {
    throw Error(Failure::usage, "a job's names and globs must be valid UTF-8; in a glob, write * for other bytes");
  }
  return text;
}

}  // namespace pixstat::inline api
