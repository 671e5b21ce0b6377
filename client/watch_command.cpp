#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <filesystem>

#include "client/document_source.hpp"
#include "client/front_end.hpp"
#include "client/gates.hpp"
#include "client/scan_request.hpp"
#include "client/server_client.hpp"
#include "client/terminal.hpp"
#include "client/watch_table.hpp"
#include "core/base/text.hpp"
#include "core/options/advice_json.hpp"
#include "server/api/stats_request.hpp"
#include "server/watches/watch.hpp"

namespace pixstat::inline client {
namespace {

constexpr std::string_view watch_help =
    R"(Lets a server scan a dataset regularly, save each change, and compare it with a baseline.

Usage:
  pixstat watch NAME SOURCE... --server URL [OPTIONS]   start or change a watch, and check it
  pixstat watch [NAME] --server URL                     show one watch, or all

Arguments:
  NAME     A name of your choice for the watch and its saved results, such as pets.
  SOURCE   A dataset on the server: one of its roots and a path inside it, such as data/pets.
{DOC}
{RELEASE}

Examples:
  pixstat watch pets data/pets --server http://127.0.0.1:8470 --every 6h
  pixstat watch pets data/pets --server http://127.0.0.1:8470 --baseline model.onnx --max-shift 0.1
  pixstat watch pets --server http://127.0.0.1:8470 --accept

In the checks, the first dataset is the baseline and the second is the watched one. The shift and
the std ratio are also checked for the new files alone. If you give no check, the watch uses
--max-shift 0.25 and --max-std-ratio 1.25.
)";

struct WatchCall {
  std::optional<std::string> server;
  Options options;
  Gates gates;
  std::optional<std::chrono::seconds> interval;
  std::optional<std::string> baseline;
  bool checks = false;
  bool accepts = false;
  bool stops = false;
  bool json = false;
};

std::vector<Flag> flags_for(WatchCall& call) {
  std::vector<Flag> flags{
      {"server", "URL", "the pixstat server that runs the watch", store(call.server)},
      {"every", "TIME", "the time between checks, such as 15m or 1d (default: 1h)",
       [&](const std::string& time) { call.interval = parse_interval(time, "--every"); }},
      {"baseline", "NUMBERS",
       "what to compare with: a saved result as NAME@VERSION, a DOC or a RELEASE (default: the first check)",
       store(call.baseline)}};
  std::ranges::move(gate_flags(call.gates), std::back_inserter(flags));
  add_flags(OptionGroup::actions,
            {{"check", "", "check the dataset now", store(call.checks)},
             {"accept", "", "accept the new files that did not pass, and check again", store(call.accepts)},
             {"stop", "", "delete the watch; its saved versions stay", store(call.stops)}},
            flags);
  flags.push_back({"json", "", "print JSON instead of the table", store(call.json)});
  add_scan_flags("watch", call.options, flags);
  return flags;
}

/// The server calls no one, so it is sent the numbers.
Json baseline_at(const std::string& operand) {
  std::error_code error;
  const bool names_version = operand.find('@') != std::string::npos && operand.find('/') == std::string::npos;
  if (names_version && !std::filesystem::exists(operand, error)) return operand;
  front_end().expected = {{operand, Operand::Takes::document_or_release}};
  return names_release(operand) ? record_of_release(operand)
                                : parse_document(document_text_at(operand), document_label(operand));
}

/// Without its sources.
Json settings_of(const WatchCall& call) {
  Json json = Json::object();
  if (call.interval) json["interval"] = call.interval->count();
  if (Json gates = gates_to_json(call.gates); !gates.empty()) json["gates"] = std::move(gates);
  if (call.baseline) json["baseline"] = baseline_at(*call.baseline);
  return json;
}

/// Returns the exit code.
int show_watch(const std::string& text, bool as_json) {
  const Json watch = parse_response(text);
  as_json ? front_end().print_json(text) : front_end().print(render_watch(watch));
  if (watch.contains("error")) {
    front_end().fail("data", watch["error"].value("detail", ""), read_advice(watch["error"]));
    return exit_failure;
  }
  if (const uint64_t damaged = watch.value("damaged", 0U); damaged > 0)
    front_end().warn(
        {"failed", fmt::format("{} failed in the scan; the saved version has the details", count_of(damaged, "file"))});
  for (const auto& [key, part] : {std::pair("whole", "the whole dataset"), {"new", "the new files"}}) {
    if (!watch.at(key).is_object()) continue;
    if (std::string_view(key) == "whole") front_end().warn("comparison", watch[key].at("warnings"));
    for (const Json& gate : watch[key].at("failed"))
      front_end().fail(gate.at("gate"), fmt::format("{}: {}", part, gate.at("message").get<std::string>()));
  }
  return watch.at("status") == "failed" ? exit_failure : 0;
}

}  // namespace

int watch_command() {
  WatchCall call;
  const auto operands = front_end().parse(watch_help, flags_for(call));
  if (!operands) return 0;
  if (!call.server) throw Error(Failure::usage, "a watch runs on a server; add --server URL");
  ServerClient server(*call.server);
  const bool defines = operands->size() > 1 || !call.options.list.empty();
  const bool has_settings = !settings_of({.gates = call.gates, .interval = call.interval}).empty() || call.baseline ||
                            !options_to_json(call.options, OptionScope::request).empty();
  const bool acts = call.checks || call.accepts || call.stops;
  if ((has_settings && !defines) || (operands->empty() && (defines || acts)))
    throw Error(Failure::usage, "name the watch and its dataset, as in: pixstat watch pets data/pets --server URL");
  if (call.stops && (defines || call.checks || call.accepts))
    throw Error(Failure::usage, "--stop takes only a watch's name");

  if (operands->empty()) {
    const std::string text = server.ask({.url = "v1/watches"}).body;
    call.json ? front_end().print_json(text) : front_end().print(render_watches(parse_response(text)));
    return 0;
  }
  const std::string route = "v1/watches/" + valid_dataset_name(operands->front());
  if (call.stops) {
    server.ask({.method = "DELETE", .url = route});
    return 0;
  }
  if (defines) {
    Json body = Json::parse(write_json_request(request_for({operands->begin() + 1, operands->end()}, call.options)));
    body.update(settings_of(call));
    server.ask({.method = "PUT", .url = route, .body = json_text(body)});
  }
  if (!defines && !acts) return show_watch(server.ask({.url = route}).body, call.json);
  if (is_watched()) show_status("waiting for the server's scan");
  const HttpResponse checked =
      server.ask({.method = "POST", .url = route + (call.accepts ? "/accept" : "/check"), .idle_timeout = {}});
  if (is_watched()) show_status("");
  return show_watch(checked.body, call.json);
}

}  // namespace pixstat::inline client
