#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/text.hpp"
#include "server/api/routes.hpp"
#include "server/api/stats_request.hpp"

namespace pixstat::inline api {
namespace {

/// curl sends both JSON and archives with a form's content type, so without a name the content decides. A tar may start
/// with any file name, but always contains NUL bytes.
bool is_upload(std::string_view start) {
  const std::string_view text = trimmed(without_byte_order_mark(start));
  return start.find('\0') != std::string_view::npos ||
         !(text.empty() || text.starts_with('{') || text.starts_with('['));
}

StatsRequest read_request(const http::Request& request, const Roots& roots) {
  if (request.method == "GET") return read_query_request(request.query, roots);
  if (request.upload) return read_upload_request(request.query, request.upload, roots);
  if (request.body.empty()) throw Error(Failure::usage, "the body is empty; send JSON, an image or an archive");
  const ResultForm form = read_result_form(request.query);
  StatsRequest parsed = read_json_request(request.body, roots);
  if (parsed.format == nullptr) parsed.format = form.format;
  if (parsed.scan.options.input.empty()) parsed.scan.options.input = form.input;
  if (parsed.scan.options.split.empty()) parsed.scan.options.split = form.split;
  return parsed;
}

/// The request of the job that keeps an upload's manifest.
std::string as_job_request(const ScanRequest& upload) {
  return json_text({{"sources", Json::array({upload.sources.front().label})},
                    {"options", options_to_json(upload.options, OptionScope::request)},
                    {"upload", true}});
}

}  // namespace

http::Admission admit_stats_body(const http::Request& request) {
  const std::string type = lower_case(request.header("content-type"));
  if (type.starts_with("application/json")) return {};
  if (type.starts_with("multipart/")) {
    return {http::problem(415, "send the file itself as the body, as with curl -X POST -T FILE, and not in a form")};
  }
  check_upload_request(request.query);
  const bool is_named = std::ranges::any_of(request.query, [](const auto& field) { return field.first == "name"; });
  if (is_named) return {.is_upload = [](std::string_view /*start*/) { return true; }};
  return {.is_upload = is_upload};
}

void answer_stats(const Call& call) {
  StatsRequest parsed = read_request(*call.request, call.backend.roots);
  if (parsed.scan.options.manifest && !parsed.scan.is_upload())
    throw Error(Failure::usage, "only a job can keep the manifest of a dataset; send this request to POST /v1/jobs");
  if (parsed.save) throw Error(Failure::usage, "only a job can save a result; send this request to POST /v1/jobs");
  const auto answer = [call, format = parsed.format,
                       job = parsed.scan.is_upload() ? as_job_request(parsed.scan) : ""](const Ending& ending) {
    call.attempt([&] {
      http::Response response = ending.error
                                    ? problem_for(*ending.error)
                                    : apply_if_none_match(result_response(ending.document, {format}), *call.request);
      if (ending.manifest) response.headers.emplace_back("Pixstat-Job", call.backend.jobs.adopt(job, ending));
      call.respond(std::move(response));
    });
  };
  call.backend.queue.add(std::move(parsed.scan), {call.gone, answer});
}

}  // namespace pixstat::inline api
