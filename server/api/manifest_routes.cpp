#include "server/api/piece_stream.hpp"
#include "server/api/routes.hpp"

namespace pixstat::inline api {
namespace {

ManifestFormat manifest_format_in(const http::Fields& query) {
  if (query.empty() || query == http::Fields{{"format", "csv"}}) return ManifestFormat::csv;
  if (query == http::Fields{{"format", "jsonl"}}) return ManifestFormat::jsonl;
  throw Error(Failure::usage, "this route accepts only ?format=csv or ?format=jsonl");
}

/// If the job expires meanwhile, it throws.
ReadPiece manifest_reader(Jobs& jobs, const std::string& id, ManifestFormat format) {
  return [&jobs, id, format, has_ended = std::make_shared<bool>()](int64_t number) -> std::optional<std::string> {
    if (*has_ended) return std::nullopt;
    ManifestPiece piece = jobs.manifest_piece(id, format, number).value();
    *has_ended = piece.is_last;
    return std::move(piece.text);
  };
}

}  // namespace

void get_job_manifest(const Call& call) {
  call.respond_later([format = manifest_format_in(call.request->query)](const Call& later) {
    const Job job = later.backend.jobs.find(later.argument);
    if (!later.backend.jobs.manifest_piece(job.id, format, 0)) {
      return refusal_for_result(job).value_or(
          http::problem(404, R"(this job has no manifest; submit it with the option "manifest": true)"));
    }
    return http::Response{
        .content_type = format == ManifestFormat::csv ? "text/csv; charset=utf-8" : "application/jsonl",
        .headers = {{"Cache-Control", "no-store"}},
        .more = piece_stream(*later.backend.fast_pool, manifest_reader(later.backend.jobs, job.id, format))};
  });
}

}  // namespace pixstat::inline api
