#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <thread>

#include "client/front_end.hpp"
#include "client/remote.hpp"
#include "client/server_client.hpp"
#include "client/terminal.hpp"
#include "core/base/text.hpp"
#include "core/fs/url.hpp"
#include "server/api/stats_request.hpp"

namespace pixstat::inline client {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto max_outage = 5min;
constexpr auto retry_interval = 200ms;
constexpr unsigned max_times_lost = 3;
/// How long Ctrl-C may take to cancel the job on the server.
constexpr auto cancel_timeout = 400ms;

struct Interrupted {};

class RemoteJob {
 public:
  RemoteJob(const std::string& url, std::string request, bool quiet, std::optional<std::string> manifest)
      : server_(url), request_(std::move(request)), quiet_(quiet), manifest_(std::move(manifest)) {}
  RemoteJob(const RemoteJob&) = delete;
  RemoteJob& operator=(const RemoteJob&) = delete;
  ~RemoteJob() { show_status(""); }

  JobOutcome finish() try {
    for (;; std::this_thread::sleep_for(retry_interval)) {
      try {
        if (route_.empty()) last_response_ ? submit_again() : submit();
        if (std::optional<std::string> document = follow()) return {std::move(*document), saved_};
      } catch (const HttpError& error) {
        handle_outage(error);
      }
    }
  } catch (const Interrupted&) {
    cancel();
    exit_as_interrupted();
  }

 private:
  /// Also throws HttpError if the server is shutting down, or a proxy reports that it is down.
  HttpResponse send(HttpRequest request) {
    if (!request.poll) {
      request.poll = [] {
        if (DeferredInterrupt::is_pending()) throw Interrupted();
      };
    }
    HttpResponse response = server_.send(std::move(request));
    if (response.status < 502 || response.status > 504) return response;
    if (!last_response_ && response.status == 503) server_.fail(response);  // For example, too many connections.
    throw HttpError(fmt::format("status {}", response.status));
  }

  void submit() {
    // Ctrl-C waits briefly for the response, because cancelling needs the job's ID.
    const auto poll = [last_uninterrupted = Clock::now()]() mutable {
      if (!DeferredInterrupt::is_pending()) last_uninterrupted = Clock::now();
      if (Clock::now() - last_uninterrupted > cancel_timeout) throw Interrupted();
    };
    if (DeferredInterrupt::is_pending()) throw Interrupted();
    const HttpResponse response = send({"POST", "v1/jobs", {"Content-Type: application/json"}, request_, {}, {}, poll});
    if (response.status != 202) server_.fail(response);
    route_ = "v1/jobs/" + percent_encoded(parse_response(response.body).value("id", ""));
    last_response_ = Clock::now();
  }

  /// A job may crash the server before the 202 is sent. That counts as a lost job; a server that is still down does
  /// not.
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
        "the server lost this job repeatedly, so the job may be crashing it; start it with --state to find the file");
  }

  /// Returns nullopt if the job must be submitted again.
  std::optional<std::string> follow() {
    unread_.clear();
    HttpResponse response =
        send({.url = route_ + "/events",
              .download = [this](const HttpResponse& /*head*/, Bytes bytes) { take_events(bytes); }});
    if (response.status == 200 && !has_ended_) throw HttpError("its event stream ended early");
    if (response.status == 200) response = send({.url = route_ + "/result"});
    if (manifest_ && (response.status == 200 || response.status == 422))
      server_.download_manifest(route_, *manifest_, std::bind_front(&RemoteJob::send, this));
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
    last_response_ = Clock::now();
    has_warned_ = false;
    has_ended_ = job.contains("ended");
    if (job.contains("saved"))
      saved_ = {SavedResult::read(server_.url(), job["saved"]), job["saved"].value("created", false)};
    if (quiet_ || !front_end().shows_progress() || has_ended_) return;
    if (job.at("status") == "queued") return show_status("waiting in the server's queue");
    const Json& progress = job.at("progress");
    const Json& total = progress.at("total_bytes");
    front_end().show_progress({progress.at("images"), progress.at("bytes"), total.is_null() ? 0 : total.get<uint64_t>(),
                               progress.at("seconds"),
                               progress.value("counted", count_of(progress.at("images"), "image"))});
  }

  void handle_outage(const HttpError& error) {
    if (!last_response_ || Clock::now() - *last_response_ > max_outage) server_.fail(error);
    if (quiet_ || std::exchange(has_warned_, true)) return;
    front_end().warn({"server", fmt::format("the server is unavailable ({}); waiting up to {} minutes for it",
                                            error.what(), max_outage.count())});
  }

  void cancel() try {
    const auto poll = [end = Clock::now() + cancel_timeout] {
      if (Clock::now() > end) throw HttpError("no response in time");
    };
    if (!route_.empty()) send({.method = "DELETE", .url = route_, .poll = poll});
  } catch (const HttpError& error) {
    front_end().warn(
        {"server", fmt::format("the job was not cancelled ({}); cancel it with DELETE /{}", error.what(), route_)});
  }

  ServerClient server_;
  std::string request_;
  bool quiet_;
  std::optional<std::string> manifest_;
  DeferredInterrupt interrupt_;

  std::string route_;
  std::string unread_;
  std::optional<SaveOutcome> saved_;
  std::optional<Clock::time_point> last_response_;
  unsigned times_lost_ = 0;
  bool has_ended_ = false;
  bool has_warned_ = false;
};

}  // namespace

JobOutcome scan_on_server(const std::string& url, const ScanRequest& request, bool quiet,
                          const std::optional<std::string>& manifest, const std::optional<VersionName>& save) {
  return RemoteJob(url, write_json_request(request, save), quiet, manifest).finish();
}

}  // namespace pixstat::inline client
