#pragma once

#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <thread>

#include "core/storage/s3_client.hpp"
#include "core/storage/stream.hpp"

namespace pixstat {

/// Makes S3's requests on threads of its own, each with a kept connection, so that none takes a worker's time. Any
/// thread may call it. When it ends, the requests that are left are broken off.
class S3Store {
 public:
  /// `stop` breaks them off too. Throws Error.
  S3Store(size_t connections, const std::stop_token& stop);
  S3Store(const S3Store&) = delete;
  S3Store& operator=(const S3Store&) = delete;
  ~S3Store() { stop_.request_stop(); }

  const std::string& endpoint() const { return settings_.endpoint; }
  size_t connections() const { return connections_; }

  std::future<S3Page> list(S3Listing listing);
  std::future<Buffer> read(S3Object object, uint64_t first, uint64_t count);
  /// A stream that can seek, and asks for several ranges ahead. `on_read` hears of each read's size, and may throw.
  std::unique_ptr<Stream> open(const S3Object& object, std::function<void(uint64_t)> on_read);

  /// Leaves the core to other scans meanwhile. Throws Error.
  template <class Result>
  static Result await(std::future<Result> result);

 private:
  /// A thread's connection is made by its first request, which thus also gets any failure to make it.
  using Task = std::function<void(std::optional<S3Client>&)>;

  template <class Work>
  auto start(Work work);
  void work(const std::stop_token& stop);

  S3Settings settings_ = S3Settings::from_environment();
  size_t connections_;
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> pass_on_;

  std::mutex mutex_;
  std::condition_variable_any added_;
  std::deque<Task> waiting_;
  size_t idle_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace pixstat
