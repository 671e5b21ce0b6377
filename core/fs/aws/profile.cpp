#include "core/fs/aws/profile.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "core/base/environment.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace pixstat::aws {
namespace {

std::string file_of(const char* name, std::string_view usual) {
  const std::string path = variable({name});
  return expanded_path(path.empty() ? usual : path);
}

/// Whether the title is `KIND NAME`, where the name may be quoted.
bool is_title_of(std::string_view title, std::string_view kind, const std::string& name) {
  const size_t blank = std::min(title.find_first_of(" \t"), title.size());
  const std::string_view rest = trimmed(title.substr(blank));
  return title.starts_with(kind) && (rest == name || rest == '"' + name + '"' || rest == '\'' + name + '\'');
}

std::string checked_endpoint(std::string url, std::string_view origin) {
  if (!url.empty() && !RE2::FullMatch(url, R"(https?://[^/\s]\S*)"))
    throw Error(Failure::usage, fmt::format("{} must begin with https:// or http://, and have no blanks", origin));
  while (url.ends_with('/')) url.pop_back();
  return url;
}

}  // namespace

Profile::Profile(std::string name) : name_(std::move(name)) {
  const auto config = read_config_file(file_of("AWS_CONFIG_FILE", "~/.aws/config"));
  for (const auto& [title, section] : config) {
    if (!is_title_of(title, "profile", name_) && (title != "default" || name_ != title)) continue;
    in_config_file_ = section;
    exists_ = true;
  }
  for (const auto& [title, section] : read_config_file(file_of("AWS_SHARED_CREDENTIALS_FILE", "~/.aws/credentials"))) {
    if (title != name_) continue;
    in_credentials_file_ = section;
    exists_ = true;
  }
  merged_ = in_credentials_file_;
  merged_.insert(in_config_file_.begin(), in_config_file_.end());
  for (const auto& [title, section] : config) {
    if (is_title_of(title, "services", (*this)["services"])) services_ = section;
  }
}

Profile Profile::chosen() {
  const std::string name = variable({"AWS_DEFAULT_PROFILE", "AWS_PROFILE"});
  if (name.empty()) return Profile("default");
  if (std::optional<Profile> profile = named(name)) return std::move(*profile);
  throw Error(Failure::usage,
              fmt::format("there is no AWS profile {} in the config file or the credentials file", name));
}

std::optional<Profile> Profile::named(const std::string& name) {
  Profile profile(name);
  return profile.exists_ ? std::optional(std::move(profile)) : std::nullopt;
}

std::string Profile::operator[](const std::string& key) const {
  if (!merged_.contains(key)) return "";
  const std::string& value = merged_.at(key);
  if (value.find('\n') == std::string::npos) return value;
  throw Error(Failure::usage,
              fmt::format("in the AWS profile {}, the line after {} must not be indented", printable(name_), key));
}

std::string Profile::setting(const char* variable_name, const std::string& key) const {
  const std::string value = variable({variable_name});
  return value.empty() ? (*this)[key] : value;
}

std::string Profile::nested(const std::string& parent, const std::string& key) const {
  // Removing its last setting leaves an empty parent, which is harmless in a profile.
  return merged_.contains(parent) && merged_.at(parent).empty() ? "" : nested_setting(merged_, parent, key);
}

std::string Profile::command() const {
  std::string lines = merged_.contains("credential_process") ? merged_.at("credential_process") : "";
  std::ranges::replace(lines, '\n', ' ');
  return lines;
}

std::string Profile::endpoint_of(const std::string& service) const {
  if (lower_case(setting("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "ignore_configured_endpoint_urls")) == "true")
    return "";
  const std::string own_variable = "AWS_ENDPOINT_URL_" + upper_case(service);
  for (const char* const name : {own_variable.c_str(), "AWS_ENDPOINT_URL"}) {
    if (const std::string url = variable({name}); !url.empty()) return checked_endpoint(url, name);
  }
  const std::string title = fmt::format("[services {}]", printable((*this)["services"]));
  if (merged_.contains("services") && services_.empty()) {
    throw Error(Failure::usage, fmt::format("the AWS profile {} needs the section {}, which the config file lacks or "
                                            "leaves empty",
                                            printable(name_), title));
  }
  if (const std::string url = nested_setting(services_, service, "endpoint_url"); !url.empty())
    return checked_endpoint(url, fmt::format("the endpoint_url of {} in {}", service, title));
  return checked_endpoint((*this)["endpoint_url"], "the endpoint_url of the AWS profile " + printable(name_));
}

std::string Profile::ca_bundle() const {
  return expanded_path(setting("AWS_CA_BUNDLE", "ca_bundle"));
}

std::string Profile::instance_endpoint() const {
  return checked_endpoint(setting("AWS_EC2_METADATA_SERVICE_ENDPOINT", "ec2_metadata_service_endpoint"),
                          "the endpoint of the instance's metadata");
}

}  // namespace pixstat::aws
