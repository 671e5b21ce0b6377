#pragma once

#include <cstdint>
#include <string>

namespace pixstat::inline fs {

/// Whether it is safe in a host name and in a message.
bool is_plain_name(std::string_view name);

std::string url_of_service(std::string_view service, std::string_view region);

inline constexpr std::string_view ca_bundle_advice =
    "AWS_CA_BUNDLE, or the profile's ca_bundle, names the certificates to trust";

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
  /// Where a bucket is taken to be, until the store says otherwise.
  std::string region;
  std::string ca_bundle;
  Addressing addressing = Addressing::automatic;
  bool requester_pays = false;
};

}  // namespace pixstat::inline fs
