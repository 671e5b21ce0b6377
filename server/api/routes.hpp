#pragma once

#include "server/api/backend.hpp"
#include "server/http/service.hpp"

/// The handlers in the table in api.cpp. Each runs on an I/O thread, and either responds once (now or later) or throws
/// Error.
namespace pixstat::inline api {

struct Call {
  Backend& backend;
  std::shared_ptr<const http::Request> request;
  /// The values of the route's placeholders, such as {name} and {version}.
  std::string argument;
  std::string second_argument;
  /// It has only the read token, and may see no file's name.
  bool is_reader = false;
  std::stop_token gone;
  http::Respond respond;

  /// Both throw Error if the query has the parameter twice, or if it is not true or false.
  std::optional<std::string> parameter(std::string_view name) const;
  bool is_true(std::string_view name) const;

  /// Runs `work`, which is to respond. If it throws, responds with the problem.
  void attempt(const std::function<void()>& work) const;
  /// Runs `work` on a thread pool, and responds with its result or its exception.
  void respond_later(boost::asio::thread_pool& pool, std::function<http::Response(const Call&)> work) const;
  void respond_later(std::function<http::Response(const Call&)> work) const {
    respond_later(*backend.fast_pool, std::move(work));
  }
};

http::Response problem_for(const Error& error);

/// For what may change, and so must not be cached.
http::Response current_json(const Json& json);

void get_health(const Call& call);
void get_metrics(const Call& call);
void get_openapi(const Call& call);
void get_datasets(const Call& call);

http::Admission admit_stats_body(const http::Request& request);
void answer_stats(const Call& call);
void answer_listing(const Call& call);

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

http::Admission admit_saved_body(const http::Request& request);
void get_results(const Call& call);
void get_versions(const Call& call);
void post_result(const Call& call);
void put_result(const Call& call);
void get_result(const Call& call);
void get_result_comparison(const Call& call);
void delete_result(const Call& call);
void get_backup(const Call& call);

void get_watches(const Call& call);
void get_watch(const Call& call);
void put_watch(const Call& call);
void delete_watch(const Call& call);
void post_watch_check(const Call& call);
void post_watch_acceptance(const Call& call);

void get_page(const Call& call);
void get_thumbnail(const Call& call);

}  // namespace pixstat::inline api
