#include "server/api/metrics.hpp"

#include <fmt/format.h>

#include "server/api/routes.hpp"

namespace pixstat::inline api {
namespace {

std::string heading(std::string_view name, std::string_view type, std::string_view help) {
  return fmt::format("# HELP pixstat_{0} {1}\n# TYPE pixstat_{0} {2}\n", name, help, type);
}

std::string metric(std::string_view name, std::string_view help, uint64_t value) {
  return heading(name, name.ends_with("_total") ? "counter" : "gauge", help) +
         fmt::format("pixstat_{} {}\n", name, value);
}

std::string job_metrics(const Jobs& jobs) {
  std::map<JobStatus, uint64_t> counts = jobs.count_by_status();
  std::string text = heading("jobs", "gauge", "Jobs in the store.");
  for (size_t i = 0; i < job_status_names.size(); ++i) {
    text +=
        fmt::format("pixstat_jobs{{status=\"{}\"}} {}\n", job_status_names.at(i), counts[static_cast<JobStatus>(i)]);
  }
  return text;
}

/// A name needs no escaping.
std::string watch_metrics(const std::vector<Watch>& watches) {
  const auto by_part = [&](std::string_view name, std::string_view help, auto value) {
    std::string text = heading(name, "gauge", help);
    for (const Watch& watch : watches) {
      for (const auto& [part, verdict] : {std::pair("whole", &watch.whole), {"new", &watch.new_files}})
        text += fmt::format("pixstat_{}{{dataset=\"{}\",part=\"{}\"}} {}\n", name, watch.name, part,
                            static_cast<double>(verdict->*value));
    }
    return text;
  };
  const auto by_watch = [&](std::string_view name, std::string_view help, int64_t (*value)(const Watch&)) {
    std::string text = heading(name, "gauge", help);
    for (const Watch& watch : watches)
      text += fmt::format("pixstat_{}{{dataset=\"{}\"}} {}\n", name, watch.name, value(watch));
    return text;
  };
  return by_part("watch_failed", "1 if the whole dataset, or its new files, fail a gate.", &Verdict::has_failed) +
         by_part("watch_shift", "The largest shift of a mean from the baseline's, in stds.", &Verdict::shift) +
         by_part("watch_images", "Images that were compared with the baseline.", &Verdict::images) +
         by_watch("watch_error", "1 if the last check had an error.",
                  [](const Watch& watch) -> int64_t { return watch.error ? 1 : 0; }) +
         by_watch("watch_damaged_images", "Files that failed in the scan.",
                  [](const Watch& watch) { return static_cast<int64_t>(watch.damaged); }) +
         by_watch("watch_interval_seconds", "Time between checks.",
                  [](const Watch& watch) -> int64_t { return watch.plan.interval.count(); }) +
         by_watch("watch_last_success_timestamp_seconds", "When a check last ended without an error, or 0.",
                  [](const Watch& watch) { return watch.succeeded_ms / 1000; });
}

}  // namespace

void RequestMetrics::add(std::string_view route, unsigned status, double seconds) {
  const std::lock_guard lock(mutex_);
  Route& counts = routes_[route];
  ++counts.by_status[status];
  ++counts.count;
  counts.seconds += seconds;
  for (size_t i = 0; i < bounds.size(); ++i) counts.at_most[i] += seconds <= bounds[i] ? 1U : 0U;
}

std::string RequestMetrics::text() const {
  std::string totals = heading("requests_total", "counter", "Requests that have ended.");
  std::string times =
      heading("request_seconds", "histogram", "Time from a request's headers to the end of its response.");
  const std::lock_guard lock(mutex_);
  for (const auto& [route, counts] : routes_) {
    for (const auto& [status, count] : counts.by_status) {
      totals += fmt::format("pixstat_requests_total{{route=\"{}\",status=\"{}\"}} {}\n", route, status, count);
    }
    for (size_t i = 0; i < bounds.size(); ++i) {
      times += fmt::format("pixstat_request_seconds_bucket{{route=\"{}\",le=\"{}\"}} {}\n", route, bounds[i],
                           counts.at_most[i]);
    }
    times += fmt::format(
        "pixstat_request_seconds_bucket{{route=\"{0}\",le=\"+Inf\"}} {1}\n"
        "pixstat_request_seconds_sum{{route=\"{0}\"}} {2}\n"
        "pixstat_request_seconds_count{{route=\"{0}\"}} {1}\n",
        route, counts.count, counts.seconds);
  }
  return totals + times;
}

void get_metrics(const Call& call) {
  const Backend& backend = call.backend;
  const ScanQueue::Census scans = backend.queue.census();
  call.respond({200, "text/plain; version=0.0.4; charset=utf-8",
                backend.requests.text() + job_metrics(backend.jobs) + watch_metrics(backend.watches.all()) +
                    metric("scans_running", "Scans that are running.", scans.running) +
                    metric("scans_waiting", "Scans in the queue.", scans.waiting) +
                    metric("scans_started_total", "Scans started; identical requests share one.", scans.started) +
                    metric("images_total", "Images counted, decoded or from the cache.", scans.images) +
                    metric("cache_hits_total", "Files that were found in the cache.", backend.cache.hits()) +
                    metric("cache_misses_total", "Files that were not found in the cache.", backend.cache.misses())});
}

}  // namespace pixstat::inline api
