#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/path.hpp"

namespace pixstat::inline fs {

inline constexpr std::string_view s3_scheme = "s3://";

inline bool is_s3(std::string_view location) {
  return location.starts_with(s3_scheme);
}

/// Without a closing slash, and with "." and ".." followed as in a path. It never leaves its bucket.
inline std::string normal_s3_location(std::string_view location) {
  const size_t key = std::min(location.find('/', s3_scheme.size()), location.size());
  std::string normal = std::string(location.substr(0, key)) + normal_path('/' + std::string(location.substr(key)));
  while (normal.ends_with('/')) normal.pop_back();
  return normal;
}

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
