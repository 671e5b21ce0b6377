#include "core/base/text.hpp"
#include "server/api/routes.hpp"
#include "server/api/stats_request.hpp"

namespace pixstat {
namespace {

/// curl labels JSON and archives alike as a form, so the content decides. A tar may begin with any name, but has NULs.
bool is_upload(std::string_view start) {
  if (start.starts_with("\xEF\xBB\xBF")) start.remove_prefix(3);
  const std::string_view text = trimmed(start);
  return start.find('\0') != std::string_view::npos ||
         !(text.empty() || text.starts_with('{') || text.starts_with('['));
}

StatsRequest read_request(const http::Request& request, const Roots& roots) {
  if (request.method == "GET") return read_query_request(request.query, roots);
  if (request.upload) return read_upload_request(request.query, request.upload);
  if (request.body.empty()) throw Error(Failure::usage, "the body is empty; send JSON, an image or an archive");
  const Target* const format = read_format(request.query);
  StatsRequest asked = read_json_request(request.body, roots);
  if (asked.format == nullptr) asked.format = format;
  return asked;
}

}  // namespace

http::Admission admit_stats_body(const http::Request& request) {
  const std::string type = lower_case(request.header("content-type"));
  if (type.starts_with("application/json")) return {};
  if (type.starts_with("multipart/")) {
    return {http::problem(415, "send the file itself as the body, as with curl -X POST -T FILE, and not in a form")};
  }
  read_upload_request(request.query, nullptr);  // A mistyped option should not come to light after the upload.
  return {.is_upload = is_upload};
}

void answer_stats(const Call& call) {
  StatsRequest asked = read_request(*call.request, call.backend.roots);
  const auto answer = [call, format = asked.format](const Ending& ending) {
    try {
      call.respond(ending.error ? problem_for(*ending.error)
                                : unless_unchanged(result_response(ending.document, format), *call.request));
    } catch (const std::exception&) {
      call.respond(problem_for_exception());
    }
  };
  call.backend.queue.add(std::move(asked.scan), {call.gone, answer});
}

}  // namespace pixstat
