#pragma once

#include <map>
#include <optional>
#include <string>

/// What AWS's tools are configured with: variables, and the profiles of ~/.aws/config and ~/.aws/credentials.
namespace pixstat::aws {

/// The first of these variables that is set, or nothing. Throws Error.
std::string variable(std::initializer_list<const char*> names);

class Profile {
 public:
  /// That of AWS_PROFILE, or else the default one. Throws Error if the named one does not exist.
  static Profile chosen();
  /// Throws Error if it does not exist.
  static Profile named(const std::string& name);

  const std::string& name() const { return name_; }
  /// Empty if it is not set. A nested setting is written "s3.addressing_style".
  std::string operator[](const std::string& key) const { return values_.contains(key) ? values_.at(key) : ""; }

 private:
  explicit Profile(std::string name);
  void read(const std::string& path, bool is_config);

  std::string name_;
  bool exists_ = false;
  std::map<std::string, std::string> values_;
};

}  // namespace pixstat::aws
