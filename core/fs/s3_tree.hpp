#pragma once

#include <map>
#include <mutex>

#include "core/fs/s3_client.hpp"

namespace pixstat::inline fs {

class S3Store;

/// Looks keys up as if they were paths. It lists the folder of each, since one request then answers for a thousand.
/// Thread-safe. Calls throw Error.
class S3Tree {
 public:
  /// `store` must outlive it.
  explicit S3Tree(S3Store& store) : store_(store) {}

  std::optional<S3Object> object_at(const S3Place& place);
  bool is_folder(const S3Place& place);
  /// Of its objects and its folders.
  std::vector<std::string> names_in(const S3Place& folder);

 private:
  /// With its objects sorted. Valid while the mutex is held.
  const S3Page& listing_of(S3Place folder);

  S3Store& store_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, S3Page> listings_;
  size_t listed_keys_ = 0;
};

}  // namespace pixstat::inline fs
