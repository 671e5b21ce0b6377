#pragma once

#include "core/fs/s3_client.hpp"
#include "core/fs/stored_file.hpp"

namespace pixstat::inline fs {

/// The settings and the credentials that a scan's requests to S3 share. Thread-safe.
class S3Store {
 public:
  /// It must outlive the pool's requests. Throws Error.
  explicit S3Store(ConnectionPool& pool) : pool_(pool) {}

  std::future<S3Page> list(S3ListRequest listing);
  std::unique_ptr<StoredFile> file(S3Object object);

 private:
  S3Client client(Connection& connection) { return {settings_, identities_, regions_, connection}; }

  ConnectionPool& pool_;
  S3Settings settings_ = S3Settings::from_environment();
  aws::Identities identities_{settings_, pool_.stop_token()};
  aws::BucketRegions regions_{settings_.region};
};

}  // namespace pixstat::inline fs
