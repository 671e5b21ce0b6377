#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "pixstat/merge.hpp"
#include "server/api/comparison.hpp"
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
  call.respond_later(*call.backend.slow_pool, [form = read_result_form(call.request->query)](const Call& later) {
    const Document document = choose(merged(later.request->body), form.input, form.split);
    return result_response(write_document(document), {form.format});
  });
}

void get_job_comparison(const Call& call) {
  const ComparisonQuery query = read_comparison_query(call.request->query, "ID, with the ID of the second job");
  const std::string other = query.other.value_or(call.argument);
  for (const std::string& id : {call.argument, other}) {
    if (auto refusal = refusal_for_result(call.backend.jobs.find(id))) return call.respond(std::move(*refusal));
  }
  call.respond_later([=](const Call& later) {
    const auto result = [&](const std::string& id) {
      return read_document(later.backend.jobs.result(id), "the result");
    };
    return comparison_response({result(later.argument), result(other)}, query.choice,
                               {"the first job", "the second job"});
  });
}

}  // namespace pixstat::inline api
