#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <thread>

#include "client/progress_bar.hpp"
#include "client/remote.hpp"
#include "client/server_client.hpp"
#include "client/terminal.hpp"
#include "server/api/stats_request.hpp"

namespace pixstat {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto longest_outage = 5min;
constexpr auto retry_interval = 200ms;
constexpr unsigned max_times_lost = 3;
/// What Ctrl-C may take to tell the server.
constexpr auto farewell_time = 400ms;

struct Interrupted {};

class RemoteJob {
 public:
  RemoteJob(const std::string& url, std::string request, bool quiet)
      : server_(url), request_(std::move(request)), quiet_(quiet) {}
  RemoteJob(const RemoteJob&) = delete;
  RemoteJob& operator=(const RemoteJob&) = delete;
  ~RemoteJob() { show_status(""); }

  std::string finish() try {
    for (;; std::this_thread::sleep_for(retry_interval)) {
      try {
        if (route_.empty()) last_heard_ ? submit_again() : submit();
        if (std::optional<std::string> document = follow()) return std::move(*document);
      } catch (const HttpError& error) {
        ride_out(error);
      }
    }
  } catch (const Interrupted&) {
    cancel();
    exit_as_interrupted();
  }

 private:
  /// Throws HttpError also where the server is going down, or a proxy says that it is.
  HttpResponse send(HttpRequest request) {
    if (!request.poll) {
      request.poll = [] {
        if (DeferredInterrupt::has_come()) throw Interrupted();
      };
    }
    HttpResponse response = server_.send(std::move(request));
    if (response.status < 502 || response.status > 504) return response;
    if (!last_heard_ && response.status == 503) server_.fail(response);  // With its own words, such as that it is full.
    throw HttpError(fmt::format("status {}", response.status));
  }

  void submit() {
    // Ctrl-C waits a moment for the answer, without which the job could not be cancelled.
    const auto poll = [last_calm = Clock::now()]() mutable {
      if (!DeferredInterrupt::has_come()) last_calm = Clock::now();
      if (Clock::now() - last_calm > farewell_time) throw Interrupted();
    };
    if (DeferredInterrupt::has_come()) throw Interrupted();
    const HttpResponse response = send({"POST", "v1/jobs", {"Content-Type: application/json"}, request_, {}, {}, poll});
    if (response.status != 202) server_.fail(response);
    route_ =
        "v1/jobs/" + percent_encoded(parse_json(response.body, "the server's answer", Failure::data).value("id", ""));
    last_heard_ = Clock::now();
  }

  /// A job may crash the server before its 202 is sent. That is a loss too, unlike a server that is still away.
  void submit_again() {
    send({.url = "v1/health"});
    try {
      submit();
    } catch (const HttpError&) {
      count_loss();
      throw;
    }
  }

  void count_loss() {
    if (++times_lost_ < max_times_lost) return;
    throw Error(
        Failure::data,
        "the server lost this job again and again, and may be crashing at it; with --state it would name the file");
  }

  /// None if it has to be tried again.
  std::optional<std::string> follow() {
    unread_.clear();
    HttpResponse response =
        send({.url = route_ + "/events",
              .download = [this](const HttpResponse& /*head*/, Bytes bytes) { take_events(bytes); }});
    if (response.status == 200 && !has_ended_) throw HttpError("its events ended early");
    if (response.status == 200) response = send({.url = route_ + "/result"});
    if (response.status == 200) return std::move(response.body);
    if (response.status != 404 || has_ended_) server_.fail(response);
    route_.clear();  // A server without --state forgets its jobs.
    count_loss();
    return std::nullopt;
  }

  void take_events(Bytes bytes) {
    constexpr std::string_view data = "data: ";
    unread_ += as_text(bytes);
    for (size_t end = 0; (end = unread_.find('\n')) != std::string::npos; unread_.erase(0, end + 1)) {
      if (unread_.starts_with(data))
        take_event(parse_json(unread_.substr(data.size(), end - data.size()), "an event", Failure::data));
    }
  }

  void take_event(const Json& job) {
    last_heard_ = Clock::now();
    has_warned_ = false;
    has_ended_ = job.contains("ended");
    if (quiet_ || !is_watched() || has_ended_) return;
    if (job.at("status") == "queued") return show_status("waiting in the server's queue");
    const Json& progress = job.at("progress");
    const Json& total = progress.at("total_bytes");
    show_status(progress_line(progress.at("images"), progress.at("bytes"), total.is_null() ? 0 : total.get<uint64_t>(),
                              progress.at("seconds")));
  }

  void ride_out(const HttpError& error) {
    if (!last_heard_ || Clock::now() - *last_heard_ > longest_outage) server_.fail(error);
    if (quiet_ || std::exchange(has_warned_, true)) return;
    show_status("");
    print_warnings({fmt::format("the server is away ({}); waiting up to {} minutes for it", error.what(),
                                longest_outage.count())});
  }

  void cancel() try {
    const auto poll = [end = Clock::now() + farewell_time] {
      if (Clock::now() > end) throw HttpError("no answer in time");
    };
    if (!route_.empty()) send({.method = "DELETE", .url = route_, .poll = poll});
  } catch (const HttpError& error) {
    show_status("");
    print_warnings({fmt::format("the job was not cancelled ({}); DELETE /{} does that", error.what(), route_)});
  }

  ServerClient server_;
  std::string request_;
  bool quiet_;
  DeferredInterrupt interrupt_;

  std::string route_;
  std::string unread_;
  std::optional<Clock::time_point> last_heard_;
  unsigned times_lost_ = 0;
  bool has_ended_ = false;
  bool has_warned_ = false;
};

}  // namespace

std::string scan_on_server(const std::string& url, const ScanRequest& request, bool quiet) {
  return RemoteJob(url, write_json_request(request), quiet).finish();
}

}  // namespace pixstat
