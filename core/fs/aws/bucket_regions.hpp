#pragma once

#include <map>
#include <mutex>
#include <string>

namespace pixstat::aws {

/// The regions in which a store has said that its buckets are. Thread-safe.
class BucketRegions {
 public:
  explicit BucketRegions(std::string usual) : usual_(std::move(usual)) {}

  std::string of(const std::string& bucket) const {
    const std::lock_guard lock(mutex_);
    return known_.contains(bucket) ? known_.at(bucket) : usual_;
  }

  void remember(const std::string& bucket, const std::string& region) {
    const std::lock_guard lock(mutex_);
    known_[bucket] = region;
  }

 private:
  std::string usual_;
  mutable std::mutex mutex_;
  std::map<std::string, std::string> known_;
};

}  // namespace pixstat::aws
