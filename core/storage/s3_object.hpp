#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pixstat {

inline constexpr std::string_view s3_scheme = "s3://";

inline bool is_s3(std::string_view location) {
  return location.starts_with(s3_scheme);
}

/// An object or a prefix.
struct S3Place {
  std::string bucket;
  std::string key;
  /// Its name in messages, which on a server starts with the root's name.
  std::string label;
};

struct S3Object : S3Place {
  uint64_t size = 0;
  std::string etag;
};

}  // namespace pixstat
