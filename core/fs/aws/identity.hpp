#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "core/fs/aws/providers.hpp"
#include "core/fs/s3_settings.hpp"
#include "pixstat/error.hpp"

namespace pixstat::aws {

/// Who a request is made as. Its credentials are fetched on first need, and again before they expire. Thread-safe.
class Identity {
 public:
  /// Without a provider, requests are unsigned.
  explicit Identity(Provider provider) : provider_(std::move(provider)) {}

  /// None if it has none to give. Throws Error.
  std::optional<Credentials> credentials();
  /// After the store has called these expired. Whether there are others now.
  bool renew(const Credentials& expired);

 private:
  using Clock = std::chrono::system_clock;

  void fetch();

  Provider provider_;
  std::mutex mutex_;
  Credentials credentials_;
  std::optional<Error> failure_;
  Clock::time_point next_fetch_;
};

/// The identities that a request tries in turn while the store refuses it. Only one of them has credentials, and the
/// other is for a public bucket. An instance's role comes last, because asking for it is slow on other machines.
struct Identities {
  /// Throws Error.
  Identities(const S3Settings& settings, const std::stop_token& stop);

  std::deque<Identity> all;
  /// The last one that the store accepted.
  std::atomic<size_t> preferred = 0;
};

}  // namespace pixstat::aws
