#pragma once

#include <future>
#include <optional>
#include <stop_token>

#include "core/base/working.hpp"
#include "core/fs/http_client.hpp"

namespace pixstat::inline fs {

/// The server works, but wants fewer requests.
struct Throttled : HttpError {
  Throttled(const std::string& answer, std::chrono::seconds asked_wait) : HttpError(answer), wait(asked_wait) {}
  std::chrono::seconds wait;
};

/// Throws Throttled or HttpError if the status says that another try may succeed. `answer` is their message.
void throw_if_temporary(const HttpResponse& response, const std::string& answer);

/// What is being fetched, for the message if that fails.
struct Errand {
  std::string label;
  /// How to trust a server's certificate.
  std::string_view trust_advice;
};

/// Makes one request at a time for a scan, and tries again after temporary errors. Not thread-safe.
class Connection {
 public:
  /// Takes a body's next bytes.
  using Take = std::function<void(Bytes)>;

  explicit Connection(std::stop_token stop) : stop_(std::move(stop)) {}

  /// As HttpClient's. It gives up on a silent server, and throws Error once the scan is stopped.
  HttpResponse send(HttpRequest request);
  /// Calls `attempt` until it throws no HttpError. `progress` tells whether the last attempt received data. Throws
  /// Error.
  void retry(const Errand& errand, const std::function<void()>& attempt, const std::function<bool()>& progress = {});
  /// Exactly `count` bytes. `attempt` is told how many there are so far, and gives the rest to `take`, but no more.
  Buffer collect(const Errand& errand, uint64_t count, const std::function<void(uint64_t, const Take&)>& attempt);

 private:
  std::stop_token stop_;
  std::optional<HttpClient> http_;
};

/// Runs requests on a thread pool of their own with reused connections, so that they never block a worker.
/// Thread-safe. The destructor cancels the remaining requests.
class ConnectionPool {
 public:
  /// `stop` also cancels them.
  ConnectionPool(size_t size, const std::stop_token& stop);
  ConnectionPool(const ConnectionPool&) = delete;
  ConnectionPool& operator=(const ConnectionPool&) = delete;
  ~ConnectionPool();

  std::stop_token stop_token() const { return stop_.get_token(); }

  template <class Work, class Result = std::invoke_result_t<Work, Connection&>>
  std::future<Result> start(Work work) {
    auto task = std::make_shared<std::packaged_task<Result(Connection&)>>(std::move(work));
    std::future<Result> result = task->get_future();
    post([task](Connection& connection) { (*task)(connection); });
    return result;
  }

 private:
  struct Threads;

  void post(std::function<void(Connection&)> work);

  std::stop_source stop_;
  std::stop_callback<std::function<void()>> forward_stop_;
  std::unique_ptr<Threads> threads_;
};

/// Leaves the core to other scans meanwhile. Throws Error.
template <class Result>
Result await(std::future<Result> result) {
  const Waiting waiting;
  return result.get();
}

}  // namespace pixstat::inline fs
