#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "core/document/json_fields.hpp"
#include "server/api/routes.hpp"
#include "server/api/stats_request.hpp"

namespace pixstat::inline api {
namespace {

Json describe(const Watch& watch) {
  Json json{{"name", watch.name}};
  json.update(Json::parse(watch.plan.request));
  json.update({{"interval", watch.plan.interval.count()},
               {"gates", gates_to_json(watch.plan.gates)},
               {"baseline", text_or_null(watch.plan.baseline)},
               {"status", watch.status()},
               {"checked", watch.checked_ms > 0 ? Json(timestamp(watch.checked_ms)) : Json()},
               {"version", text_or_null(watch.version)},
               {"damaged", watch.damaged},
               {"whole", watch.whole.parsed()},
               {"new", watch.new_files.parsed()}});
  if (watch.error) json["error"] = Json::parse(problem_for(*watch.error).body);
  return json;
}

Json take_key(Json& object, const char* key) {
  Json value = object.contains(key) ? std::move(object[key]) : Json();
  object.erase(key);
  return value;
}

/// The watch gets a copy, so that deleting a version does it no harm.
void read_baseline(const Json& given, const Call& call, PlanChange& change) {
  if (given.is_object()) {
    change.baseline = json_text(given);
    change.baseline_label = given.contains("state") ? "a document" : "a release";
  } else if (given.is_string() || given.is_number_unsigned()) {
    const SavedVersion version = call.backend.saved.find(VersionName::parse_version(value_text(given), call.argument));
    change.baseline = call.backend.saved.document(version);
    change.baseline_label = version.place.text();
  } else if (!given.is_null()) {
    throw Error(Failure::usage, "baseline takes VERSION, NAME@VERSION, a document or a release's record");
  }
}

http::Response create_watch(const Call& call) {
  Json body = parse_json(call.request->body, "the body", Failure::usage, {.keys = limits::groups});
  if (!body.is_object()) throw Error(Failure::usage, R"(the body must be {"sources": ["ROOT/sub"], ...})");
  const std::vector<std::string> keys{"sources", "options", "interval", "baseline", "gates"};
  for (const auto& [key, value] : body.items()) {
    if (std::ranges::count(keys, key) == 0) throw Error(Failure::usage, no_such("key", key, keys));
  }
  PlanChange change;
  if (const Json time = take_key(body, "interval"); !time.is_null())
    change.interval = parse_interval(value_text(time), "interval");
  if (const Json gates = take_key(body, "gates"); !gates.is_null()) change.gates = gates_from_json(gates);
  read_baseline(take_key(body, "baseline"), call, change);
  change.request = write_json_request(read_json_request(body.dump(), call.backend.roots).scan);

  const bool is_new = call.backend.watches.put(call.argument, std::move(change));
  http::Response response = current_json(describe(call.backend.watches.find(call.argument)));
  response.status = is_new ? 201 : 200;
  return response;
}

void answer_after_check(const Call& call, bool accepts) {
  call.backend.watches.check_now(valid_dataset_name(call.argument), accepts,
                                 [call] { call.attempt([&] { get_watch(call); }); });
}

}  // namespace

void get_watches(const Call& call) {
  call.respond_later([](const Call& later) {
    return current_json(
        {{"watches", column(later.backend.watches.all(), [](const Watch& watch) { return describe(watch); })}});
  });
}

void get_watch(const Call& call) {
  call.respond(current_json(describe(call.backend.watches.find(valid_dataset_name(call.argument)))));
}

void put_watch(const Call& call) {
  valid_dataset_name(call.argument);
  call.respond_later(create_watch);
}

void delete_watch(const Call& call) {
  call.respond_later([name = valid_dataset_name(call.argument)](const Call& later) {
    later.backend.watches.remove(name);
    return http::Response{.status = 204};
  });
}

void post_watch_check(const Call& call) {
  answer_after_check(call, /*accepts=*/false);
}

void post_watch_acceptance(const Call& call) {
  answer_after_check(call, /*accepts=*/true);
}

}  // namespace pixstat::inline api
