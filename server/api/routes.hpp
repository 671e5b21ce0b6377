#pragma once

#include "server/api/backend.hpp"
#include "server/http/service.hpp"

/// The rows of the table in api.cpp. Each runs on an I/O thread, and responds once, now or later, or throws Error.
namespace pixstat {

struct Call {
  Backend& backend;
  std::shared_ptr<const http::Request> request;
  /// What stood for {id} or {path} in the route.
  std::string argument;
  std::stop_token gone;
  http::Respond respond;

  /// Responds with what `work` returns or throws, which it runs off the I/O thread.
  void respond_later(std::function<http::Response(const Call&)> work) const;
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
void delete_job(const Call& call);

}  // namespace pixstat
