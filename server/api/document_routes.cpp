#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "pixstat/compare.hpp"
#include "pixstat/merge.hpp"
#include "server/api/routes.hpp"
#include "server/api/stats_request.hpp"

namespace pixstat::inline api {
namespace {

constexpr uint64_t max_merge_bytes = uint64_t{64} << 20;

Document merged(const std::string& text) {
  const Json body = parse_json(text, "the body", Failure::usage, {.keys = limits::groups});
  if (!body.is_object() || !body.contains("documents") || !body["documents"].is_array() ||
      !body.value("partial", Json(false)).is_boolean()) {
    throw Error(Failure::usage, R"(the body must be {"documents": [...], "partial": false})");
  }
  for (const auto& [key, value] : body.items()) {
    if (key != "documents" && key != "partial")
      throw Error(Failure::usage, no_such("key", key, {"documents", "partial"}));
  }
  Merger merger;
  size_t index = 0;
  for (const Json& document : body["documents"]) {
    const std::string label = fmt::format("documents[{}]", index++);
    merger.add(document_from_json(document, label), label);
  }
  return merger.finish(body.value("partial", false));
}

}  // namespace

http::Admission admit_merge_body(const http::Request& /*request*/) {
  return {.max_body_bytes = max_merge_bytes};
}

void post_merge(const Call& call) {
  call.respond_later(*call.backend.slow_pool, [format = read_format(call.request->query)](const Call& later) {
    return result_response(write_document(merged(later.request->body)), format);
  });
}

void get_job_comparison(const Call& call) {
  const http::Fields& query = call.request->query;
  if (query.size() != 1 || query.front().first != "with")
    throw Error(Failure::usage, "add ?with=ID, with the ID of the second job");
  for (const std::string& id : {call.argument, query.front().second}) {
    if (auto refusal = refusal_for_result(call.backend.jobs.find(id))) return call.respond(std::move(*refusal));
  }
  call.respond_later([](const Call& later) {
    const auto result = [&](const std::string& id) {
      return read_document(later.backend.jobs.result(id), "the result");
    };
    return http::Response{
        .body = write_comparison(compare(result(later.argument), result(later.request->query.front().second)))};
  });
}

}  // namespace pixstat::inline api
