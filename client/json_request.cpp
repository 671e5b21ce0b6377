// The front end for programs: one JSON request in, and JSON events out. docs/command-line.md describes both.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "client/front_end.hpp"
#include "client/progress_bar.hpp"
#include "client/terminal.hpp"
#include "core/base/base64.hpp"
#include "core/document/json_fields.hpp"

namespace pixstat::inline client {
namespace {

/// JSON has no string for bytes that are not UTF-8, so those are {"base64": "..."}.
std::string bytes_in(const Json& value, std::string_view what, char separator = 0) {
  std::optional<std::string> text;
  if (value.is_string() || value.is_number() || (value.is_array() && separator != 0))
    text = value_text(value, separator);
  if (value.contains("base64") && value["base64"].is_string()) {
    if (const auto bytes = from_base64(value["base64"].get<std::string>())) text = as_text(bytes->bytes());
  }
  if (!text)
    throw Error(Failure::usage, fmt::format("{} takes one value, not {}", what, printable(value.dump().substr(0, 80))));
  if (text->find('\0') != std::string::npos)
    throw Error(Failure::usage, fmt::format("{} takes text without NUL", what));
  return *text;
}

void set_flag_from(const Flag& flag, const Json& value) {
  if (flag.value_name.empty()) {
    if (!value.is_boolean()) throw Error(Failure::usage, flag.option() + " takes true or false");
    if (value == true || flag.takes_false) flag.set(value == true ? "" : "false");
  } else if (value.is_array() && flag.values != Flag::Values::one) {
    for (const Json& each : value) flag.set(bytes_in(each, flag.option()));
  } else {
    flag.set(bytes_in(value, flag.option(), flag.separator));
  }
}

std::string event_line(std::string_view event, const Json& fields) {
  Json json{{"event", event}};
  json.update(fields);
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

class JsonRequest final : public FrontEnd {
 public:
  explicit JsonRequest(std::string path) : path_(std::move(path)) {}

  std::optional<std::vector<std::string>> parse(std::string_view /*help*/, std::vector<Flag> flags) override {
    if (const auto json = std::ranges::find(flags, "json", &Flag::name); json != flags.end()) {
      json->set("");
      flags.erase(json);
    }
    std::vector<std::string> names(flags.size());
    std::ranges::transform(flags, names.begin(), &Flag::option);
    for (const auto& [name, value] : request_["options"].items()) {
      const auto flag = std::ranges::find(flags, name, &Flag::option);
      if (flag == flags.end()) throw Error(Failure::usage, no_such("option", name, names));
      if (!value.is_null()) set_flag_from(*flag, value);
    }
    std::vector<std::string> operands;
    for (const Json& operand : request_["operands"]) operands.push_back(bytes_in(operand, "an operand"));
    return operands;
  }

  void print(std::string_view text) override {
    const Json value = as_utf8(text) == text ? Json(text) : Json{{"base64", to_base64(as_bytes(text))}};
    write_result(event_line("result", {{"text", value}}));
  }

  void print_json(std::string_view json) override {
    // A document may be too large to parse again. JSON has line breaks only between its tokens.
    std::string line = fmt::format(R"({{"event":"result","json":{}}})", json);
    std::erase(line, '\n');
    write_result(line += '\n');
  }

  void announce(std::string_view event, const Json& fields, const std::string& message) override {
    Json all = fields;
    all["message"] = message;
    write_result(event_line(event, all));
  }

  bool shows_progress() const override { return request_["progress"] == true; }

  void show_progress(const ProgressReport& progress) override {
    write_if_possible(
        event_line("progress", {{"images", progress.images},
                                {"bytes", progress.bytes},
                                {"total_bytes", progress.total_bytes > 0 ? Json(progress.total_bytes) : Json()},
                                {"seconds", progress.seconds},
                                {"message", progress_line(progress)}}));
  }

 private:
  Command choose_command() override {
    const Json given = parse_json(load_document_text(path_), "the request", Failure::usage);
    if (!given.is_object()) throw Error(Failure::usage, "the request is not a JSON object");
    for (const auto& [key, value] : given.items()) {
      if (!request_.contains(key))
        throw Error(Failure::usage, no_such("key", key, {"command", "operands", "options", "progress"}));
      if (value.type() != request_[key].type())
        throw Error(Failure::usage, fmt::format("the request's {} is not a JSON {}", key, request_[key].type_name()));
      request_[key] = value;
    }
    std::vector<std::string> names;
    for (const Command& each : commands) {
      if (request_["command"] == names.emplace_back(each.name)) return each;
    }
    throw Error(Failure::usage, no_such("command", request_["command"].get<std::string>(), names));
  }

  void report(std::string_view level, const Warning& remark, std::vector<Correction> /*corrections*/) override {
    write_if_possible(event_line(level, write_warning(remark)));
  }

  std::string path_;
  /// The request begins as the defaults, which also show each key's type.
  Json request_{{"command", "scan"}, {"operands", Json::array()}, {"options", Json::object()}, {"progress", false}};
};

}  // namespace

int run_request(const std::string& path) {
  return JsonRequest(path).run();
}

}  // namespace pixstat::inline client
