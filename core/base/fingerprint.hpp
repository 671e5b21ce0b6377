#pragma once

#include <memory>

#include "core/base/bytes.hpp"
#include "pixstat/fingerprint.hpp"

namespace pixstat::inline base {

/// Makes the fingerprint of bytes that come in pieces.
class Hasher {
 public:
  Hasher();
  void add(Bytes bytes);
  Fingerprint finish() const;

 private:
  std::shared_ptr<void> state_;
};

/// XXH3-64.
uint64_t hash_of(Bytes bytes, uint64_t seed);
/// The same, by which shards and samples pick their files. It may never change.
uint64_t hash_of_path(std::string_view path, uint64_t seed = 0);

}  // namespace pixstat::inline base
