#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pixstat::inline fs {

inline constexpr std::string_view s3_scheme = "s3://";

/// An object or a prefix.
struct S3Place {
  std::string bucket;
  std::string key;
  /// The place's name in messages, which on a server starts with the root's name.
  std::string label;
};

struct S3Object : S3Place {
  uint64_t size = 0;
  std::string etag;
};

}  // namespace pixstat::inline fs
