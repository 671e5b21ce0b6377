#pragma once

#include <chrono>
#include <optional>
#include <stop_token>
#include <string>

// AWS's own aws-c-auth is not used: Debian lacks it, so the packages could not have it, and it reaches STS only on
// port 443, so neither a private endpoint nor a test can stand in.
namespace pixstat::aws {

struct Credentials {
  /// Empty if there are none.
  std::string key;
  std::string secret;
  std::string token;
  std::optional<std::chrono::system_clock::time_point> expiry;
};

/// The keys of the environment. Throws Error if only one is set.
Credentials credentials_in_variables();

/// Those, or else the first of: the profile's, a web identity's and a container's. Throws Error.
Credentials configured_credentials(const std::string& region, const std::stop_token& stop);

/// Those of an EC2 instance's role, or none elsewhere.
Credentials instance_credentials(const std::stop_token& stop);

}  // namespace pixstat::aws
