#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "server/api/routes.hpp"
#include "server/api/stats_request.hpp"
#include "server/web/report_thumbnails.hpp"

namespace pixstat::inline api {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto progress_interval = 200ms;
/// Proxies close a stream that is idle for too long.
constexpr auto heartbeat_interval = 10s;
/// An EventSource reconnects whenever its stream ends, sends back the last ID, and stops only at a 204.
constexpr std::string_view last_event_id = "end";

Json describe(const Job& job) {
  Json json{{"id", job.id}, {"status", name_of(job.status)}};
  json.update(Json::parse(job.request));
  json["created"] = timestamp(job.created_ms);
  if (job.has_ended()) json["ended"] = timestamp(job.ended_ms);
  json["progress"] = {{"images", job.images},
                      {"counted", job.counted.empty() ? count_of(job.images, "image") : job.counted},
                      {"bytes", job.bytes},
                      {"total_bytes", job.total_bytes > 0 ? Json(job.total_bytes) : Json()},
                      {"seconds", static_cast<double>(job.running_ms) / 1000}};
  if (!job.saved_version.empty()) {
    json["saved"] = {
        {"name", job.place_to_save().value().name}, {"version", job.saved_version}, {"created", job.created_version}};
  }
  if (job.error) json["error"] = Json::parse(problem_for(*job.error).body);
  return json;
}

http::Response job_response(const Job& job) {
  return current_json(describe(job));
}

/// Whether it scans the dataset or a part of it, or saves under that name.
bool is_of_dataset(const Job& job, std::string dataset) {
  while (dataset.ends_with('/')) dataset.pop_back();
  const Json request = Json::parse(job.request);
  std::vector<std::string> names = request.at("sources");
  names.push_back(request.value("/options/list"_json_pointer, ""));
  const auto is_inside = [&](const std::string& name) { return is_within(normal_path(name), normal_path(dataset)); };
  return !dataset.empty() &&
         (std::ranges::any_of(names, is_inside) || job.place_to_save().value_or(VersionName()).name == dataset);
}

/// Each event is the whole job, so a client that reconnects has missed nothing.
class JobEvents {
 public:
  JobEvents(const Jobs& jobs, std::string id) : jobs_(jobs), id_(std::move(id)) {}

  std::optional<std::string> operator()() try {
    if (ended_) return std::nullopt;
    const Job job = jobs_.find(id_);
    const auto interval = job.status == JobStatus::running ? progress_interval : heartbeat_interval;
    if (job.status == status_ && Clock::now() - sent_ < interval) return "";
    status_ = job.status;
    sent_ = Clock::now();
    ended_ = job.has_ended();
    return fmt::format("data: {}\n{}\n", describe(job).dump(-1, ' ', false, Json::error_handler_t::replace),
                       ended_ ? fmt::format("id: {}\n", last_event_id) : "");
  } catch (const Error&) {
    return std::nullopt;
  }

 private:
  const Jobs& jobs_;
  std::string id_;
  std::optional<JobStatus> status_;
  Clock::time_point sent_;
  bool ended_ = false;
};

http::Response report_with_thumbnails(const ResultForm& form, const Call& call) {
  SharingObserver observer(call.backend.queue.cores(), "");
  ReportThumbnails thumbnails{std::bind_front(&Roots::locate, &call.backend.roots),
                              {.roots = call.backend.roots.allowed_roots(), .observer = &observer},
                              call.gone};
  const std::string document = form.chosen(call.backend.jobs.result(call.argument));
  return apply_if_none_match(report_response(document, &thumbnails), *call.request);
}

}  // namespace

void post_job(const Call& call) {
  call.respond_later([](const Call& later) {
    const StatsRequest parsed = read_json_request(later.request->body, later.backend.roots);
    if (parsed.format != nullptr || !later.request->query.empty()) {
      throw Error(Failure::usage, "put a job's options in the body, and choose the format when you fetch its result");
    }
    if (parsed.save) later.backend.saved.require_saving();
    const Job job = later.backend.jobs.submit(write_json_request(parsed.scan, parsed.save));
    http::Response response = job_response(job);
    response.status = 202;
    response.headers.emplace_back("Location", "/v1/jobs/" + job.id);
    return response;
  });
}

void get_jobs(const Call& call) {
  call.respond_later([](const Call& later) {
    Json jobs = Json::array();
    const http::Fields& datasets = later.request->query;
    for (const Job& job : later.backend.jobs.all()) {
      const auto is_asked_for = [&](const auto& field) { return is_of_dataset(job, field.second); };
      if (datasets.empty() || std::ranges::any_of(datasets, is_asked_for)) jobs.push_back(describe(job));
    }
    return current_json({{"jobs", std::move(jobs)}});
  });
}

void get_job(const Call& call) {
  call.respond(job_response(call.backend.jobs.find(call.argument)));
}

void get_job_events(const Call& call) {
  const Jobs& jobs = call.backend.jobs;
  const Job job = jobs.find(call.argument);
  if (job.has_ended() && call.request->header("last-event-id") == last_event_id)
    return call.respond({.status = 204, .headers = {{"Cache-Control", "no-store"}}});
  call.respond({.content_type = "text/event-stream",
                .headers = {{"Cache-Control", "no-store"}, {"X-Accel-Buffering", "no"}},
                .more = JobEvents(jobs, job.id)});
}

std::optional<http::Response> refusal_for_result(const Job& job) {
  if (job.error) return problem_for(*job.error);
  if (job.status == JobStatus::done) return std::nullopt;
  return http::problem(409, fmt::format("the job is {}, so it has no result", name_of(job.status)));
}

void get_job_result(const Call& call) {
  http::Fields query = call.request->query;
  std::erase_if(query, [](const auto& field) { return field.first == "thumbnails"; });
  const bool has_thumbnails = call.is_true("thumbnails");
  const ResultForm form = read_result_form(query);
  const Job job = call.backend.jobs.find(call.argument);
  if (auto refusal = refusal_for_result(job)) return call.respond(std::move(*refusal));
  if (form.format == &report_format && has_thumbnails)
    return call.respond_later(*call.backend.slow_pool, std::bind_front(report_with_thumbnails, form));
  std::string key = job.id + form.key();
  if (auto response = call.backend.recent_results.find(key)) {
    return call.respond(apply_if_none_match(std::move(*response), *call.request));
  }
  call.respond_later([form, key = std::move(key)](const Call& later) {
    http::Response response = result_response(later.backend.jobs.result(later.argument), form);
    later.backend.recent_results.keep(key, response);
    return apply_if_none_match(std::move(response), *later.request);
  });
}

void delete_job(const Call& call) {
  call.respond_later([](const Call& later) { return job_response(later.backend.jobs.cancel(later.argument)); });
}

}  // namespace pixstat::inline api
