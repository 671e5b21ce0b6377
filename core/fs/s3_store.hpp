#pragma once

#include <future>

#include "core/fs/byte_source.hpp"
#include "core/fs/s3_client.hpp"
#include "core/fs/stream.hpp"

namespace pixstat::inline fs {

/// Runs S3 requests on its own thread pool with reused connections, so that they never block a worker. Thread-safe.
/// The destructor cancels the remaining requests.
class S3Store {
 public:
  /// `stop` also cancels them. Throws Error.
  S3Store(size_t connections, const std::stop_token& stop);
  S3Store(const S3Store&) = delete;
  S3Store& operator=(const S3Store&) = delete;
  ~S3Store();

  const std::string& endpoint() const { return settings_.endpoint; }
  size_t connections() const { return connections_; }

  std::future<S3Page> list(S3ListRequest listing);
  std::future<Buffer> read(S3Object object, uint64_t first, uint64_t count);
  /// A seekable stream that prefetches several ranges. `on_read` receives the size of each read, and may throw.
  std::unique_ptr<Stream> open(const S3Object& object, std::function<void(uint64_t)> on_read);
  /// For reading by range. `start` holds the object's first bytes, if they have been fetched already.
  SharedBytes open_ranges(const S3Object& object, Buffer start, std::function<void(uint64_t)> on_read);

  /// Leaves the core to other scans meanwhile. Throws Error.
  template <class Result>
  static Result await(std::future<Result> result);

 private:
  struct Pool;

  template <class Work>
  auto start(Work work);

  S3Settings settings_ = S3Settings::from_environment();
  size_t connections_;
  std::stop_source stop_;
  std::stop_callback<std::function<void()>> forward_stop_;
  aws::Identities identities_{settings_, stop_.get_token()};
  aws::BucketRegions regions_{settings_.region};
  std::unique_ptr<Pool> pool_;
};

}  // namespace pixstat::inline fs
