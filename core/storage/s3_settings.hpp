#pragma once

#include "core/storage/http_client.hpp"

namespace pixstat {

/// Whether it is safe in a host name and in a message.
bool is_plain_name(std::string_view name);

/// From the usual AWS_ variables, and from nowhere else.
struct S3Settings {
  /// Where a URL names the bucket: in its path, or in its host name.
  enum class Addressing : uint8_t { automatic, path, virtual_host };

  /// Throws Error.
  static S3Settings from_environment();

  /// Ends with a slash.
  std::string url_of(std::string_view bucket) const;

  /// Empty for AWS itself.
  std::string endpoint;
  std::string region;
  Addressing addressing = Addressing::automatic;
  bool requester_pays = false;
  HttpRequest::Signer signer;
  std::string session_token;
};

}  // namespace pixstat
