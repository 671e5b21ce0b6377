#pragma once

#include <cstdint>
#include <string>

namespace pixstat {

/// Whether it is safe in a host name and in a message.
bool is_plain_name(std::string_view name);

std::string url_of_service(std::string_view service, std::string_view region);

/// From the usual AWS_ variables, or else from the profile.
struct S3Settings {
  /// Where a URL names the bucket: in its path, or in its host name.
  enum class Addressing : uint8_t { automatic, path, virtual_host };

  /// Throws Error.
  static S3Settings from_environment();

  /// Ends with a slash.
  std::string url_of(std::string_view bucket, std::string_view in_region) const;

  /// Empty for AWS itself.
  std::string endpoint;
  std::string region;
  /// Not the profile's, which says nothing of where someone else's public bucket is.
  std::string unsigned_region;
  Addressing addressing = Addressing::automatic;
  bool requester_pays = false;
};

}  // namespace pixstat
