#pragma once

#include "server/api/backend.hpp"
#include "server/http/service.hpp"

/// The handlers in the table in api.cpp. Each runs on an I/O thread, and either responds once (now or later) or throws
/// Error.
namespace pixstat::inline api {

struct Call {
  Backend& backend;
  std::shared_ptr<const http::Request> request;
  /// The value of {id} or {path} in the route.
  std::string argument;
  std::stop_token gone;
  http::Respond respond;

  /// Runs `work` on a thread pool, and responds with its result or its exception.
  void respond_later(boost::asio::thread_pool& pool, std::function<http::Response(const Call&)> work) const;
  void respond_later(std::function<http::Response(const Call&)> work) const {
    respond_later(*backend.fast_pool, std::move(work));
  }
};

/// For the exception that is being handled.
http::Response problem_for_exception();
http::Response problem_for(const Error& error);

void get_health(const Call& call);
void get_metrics(const Call& call);
void get_openapi(const Call& call);
void get_datasets(const Call& call);

http::Admission admit_stats_body(const http::Request& request);
void answer_stats(const Call& call);

void post_job(const Call& call);
void get_jobs(const Call& call);
void get_job(const Call& call);
void get_job_events(const Call& call);
void get_job_result(const Call& call);
void get_job_manifest(const Call& call);
void delete_job(const Call& call);
/// Set if the job has no result.
std::optional<http::Response> refusal_for_result(const Job& job);

http::Admission admit_merge_body(const http::Request& request);
void post_merge(const Call& call);
void get_job_comparison(const Call& call);

void get_page(const Call& call);
void get_thumbnail(const Call& call);

}  // namespace pixstat::inline api
