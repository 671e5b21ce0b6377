#pragma once

#include <memory>
#include <string>

#include "core/base/file.hpp"

struct sha256_ctx;

namespace pixstat::inline release {

class Sha256 {
 public:
  static constexpr size_t digits = 64;

  Sha256();
  ~Sha256();

  void add(Bytes bytes);
  /// From `offset` to the file's end.
  void add(const File& file, uint64_t offset = 0);
  /// 64 hex digits, of all that was added since the last call.
  std::string finish();

 private:
  std::unique_ptr<sha256_ctx> state_;
};

}  // namespace pixstat::inline release
