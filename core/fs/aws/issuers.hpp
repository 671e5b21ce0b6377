#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <stop_token>
#include <string>

#include "pixstat/error.hpp"

// The programs and services that hand out temporary credentials. Each function asks anew, and throws Error.
//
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

Error unavailable(std::string_view origin, std::string_view reason);

/// Throws Error unless they can sign a request. No message repeats any of them.
Credentials checked(Credentials credentials, const std::string& expiry, std::string_view origin);

Credentials from_process(const std::string& command);

/// Empty unless the environment names a container's endpoint.
std::string container_url();
Credentials from_container(const std::stop_token& stop);

/// Those of an EC2 instance's role, or none elsewhere. `endpoint` is empty for the usual address.
Credentials from_instance(const std::string& endpoint, const std::stop_token& stop);

/// AWS's Security Token Service, or a store's own.
struct Sts {
  /// Such as RoleArn. Empty ones are left out.
  using Parameters = std::map<std::string, std::string>;

  Credentials assume_role(const Parameters& role, const Credentials& source) const;
  Credentials assume_role_with_web_identity(Parameters role, const std::string& token_file) const;

  std::string url;
  std::string region;
  std::string ca_bundle;
  std::stop_token stop;
};

}  // namespace pixstat::aws
