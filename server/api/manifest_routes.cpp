#include <boost/asio/error.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/system/system_error.hpp>

#include <future>

#include "server/api/routes.hpp"

namespace pixstat::inline api {
namespace {

ManifestFormat manifest_format_in(const http::Fields& query) {
  if (query.empty() || query == http::Fields{{"format", "csv"}}) return ManifestFormat::csv;
  if (query == http::Fields{{"format", "jsonl"}}) return ManifestFormat::jsonl;
  throw Error(Failure::usage, "this route accepts only ?format=csv or ?format=jsonl");
}

/// An I/O thread may not wait for the store, so each piece is fetched while the one before it is sent.
class ManifestStream {
 public:
  ManifestStream(Backend& backend, std::string id, ManifestFormat format)
      : backend_(backend), id_(std::move(id)), format_(format) {
    fetch();
  }

  std::optional<std::string> operator()() try {
    if (!next_.valid()) return std::nullopt;
    if (next_.wait_for(std::chrono::seconds(0)) != std::future_status::ready) return "";
    ManifestPiece piece = std::exchange(next_, {}).get();
    if (!piece.is_last) fetch();
    return std::move(piece.text);
  } catch (const std::exception&) {  // The job has expired. The client must not take this for the end.
    throw boost::system::system_error(boost::asio::error::operation_aborted);
  }

 private:
  void fetch() {
    std::packaged_task<ManifestPiece()> task([&jobs = backend_.jobs, id = id_, format = format_, number = number_++] {
      return jobs.manifest_piece(id, format, number).value();
    });
    next_ = task.get_future().share();
    boost::asio::post(*backend_.fast_pool, [task = std::move(task)]() mutable { task(); });
  }

  Backend& backend_;
  std::string id_;
  ManifestFormat format_;
  int64_t number_ = 0;
  std::shared_future<ManifestPiece> next_;
};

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
        .more = ManifestStream(later.backend, job.id, format)};
  });
}

}  // namespace pixstat::inline api
