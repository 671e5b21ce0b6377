#pragma once

#include <optional>
#include <string>

#include "core/fs/aws/config_file.hpp"

/// What AWS's tools are configured with: variables, and the profiles of ~/.aws/config and ~/.aws/credentials.
namespace pixstat::aws {

/// Every call throws Error if what it reads is malformed.
class Profile {
 public:
  /// The one that the environment names, which must exist, or else the default one.
  static Profile chosen();
  static std::optional<Profile> named(const std::string& name);

  const std::string& name() const { return name_; }
  /// Empty if it is not set.
  std::string operator[](const std::string& key) const;
  /// The variable, or else the profile's setting.
  std::string setting(const char* variable_name, const std::string& key) const;
  std::string nested(const std::string& parent, const std::string& key) const;
  /// The profile's credential_process, which may go on over several lines.
  std::string command() const;

  /// What each of the two files says of it.
  const Section& in_config_file() const { return in_config_file_; }
  const Section& in_credentials_file() const { return in_credentials_file_; }

  /// The URL that is configured for "s3" or "sts", without a closing slash. Empty for AWS itself.
  std::string endpoint_of(const std::string& service) const;
  /// The file of the only certificates to trust, or nothing.
  std::string ca_bundle() const;
  /// Where an EC2 instance's metadata are, if not at the usual address.
  std::string instance_endpoint() const;

 private:
  explicit Profile(std::string name);

  std::string name_;
  bool exists_ = false;
  Section in_config_file_;
  Section in_credentials_file_;
  Section merged_;
  /// The section that its `services` names.
  Section services_;
};

}  // namespace pixstat::aws
