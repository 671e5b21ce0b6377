#include "core/fs/aws/providers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "core/base/environment.hpp"
#include "core/base/text.hpp"
#include "core/fs/s3_settings.hpp"

namespace pixstat::aws {
namespace {

// NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): the analyzer does not see std::function free its target.

constexpr size_t max_role_depth = 8;

/// The error waits until credentials are needed, since a public bucket does without them.
Provider failing(std::string_view origin, std::string_view reason) {
  return [error = unavailable(origin, reason)]() -> Credentials { throw Error(error); };
}

std::string origin_of(const Profile& profile) {
  return "the profile " + printable(profile.name());
}

Provider needing_sign_in(const Profile& profile, std::string_view reason) {
  return failing(origin_of(profile),
                 fmt::format("{}; use a profile with credential_process = aws configure export-credentials --format "
                             "process --profile {}",
                             reason, shell_quoted(printable(profile.name()))));
}

/// Empty if the section has no keys. It is read anew each time, since other tools renew the keys in a file.
Provider of_keys(const std::function<Section()>& read_section, const std::string& origin) {
  if (read_section()["aws_access_key_id"].empty()) return {};
  return [=] {
    Section keys = read_section();
    const std::string token = keys[keys["aws_security_token"].empty() ? "aws_session_token" : "aws_security_token"];
    return checked({keys["aws_access_key_id"], keys["aws_secret_access_key"], token}, "", origin);
  };
}

Provider of_keys(const Profile& profile, const Section& (Profile::*file)() const) {
  const auto read_section = [name = profile.name(), file] {
    const std::optional<Profile> fresh = Profile::named(name);
    return fresh ? ((*fresh).*file)() : Section();
  };
  return of_keys(read_section, origin_of(profile));
}

Provider of_ec2_tools_file() {
  std::ifstream file(expanded_path(variable({"AWS_CREDENTIAL_FILE"})));
  for (std::string line; std::getline(file, line);) {
    if (trimmed(line).starts_with("AWSAccessKeyId"))
      return failing("AWS_CREDENTIAL_FILE", "pixstat does not read this format; put the keys in ~/.aws/credentials");
  }
  return {};
}

Provider of_boto_file(const std::string& path) {
  const auto read_section = [path] {
    for (const auto& [title, section] : read_config_file(expanded_path(path))) {
      if (title == "Credentials") return section;
    }
    return Section();
  };
  return of_keys(read_section, "boto's config file");
}

Provider of_boto_files() {
  if (const std::string path = variable({"BOTO_CONFIG"}); !path.empty()) return of_boto_file(path);
  const Provider of_system = of_boto_file("/etc/boto.cfg");
  return of_system ? of_system : of_boto_file("~/.boto");
}

bool has_keys(const Profile& profile) {
  return !profile["aws_access_key_id"].empty() || !profile["aws_secret_access_key"].empty();
}

bool assumes_role(const Profile& profile) {
  return !profile["role_arn"].empty() && profile["web_identity_token_file"].empty();
}

Sts::Parameters role_session(const std::string& role, const std::string& name) {
  return {{"RoleArn", role}, {"RoleSessionName", name.empty() ? "pixstat" : name}};
}

/// Follows the settings of the chosen profile, and of its source profiles, to a provider.
class Chain {
 public:
  Chain(const Profile& chosen, std::string region, std::stop_token stop)
      : chosen_(chosen), region_(std::move(region)), stop_(std::move(stop)) {}

  Provider first() {
    if (!credentials_in_variables().key.empty()) return credentials_in_variables;
    if (assumes_role(chosen_)) return of_role(chosen_);
    if (Provider found = of_profile(chosen_, /*with_variables=*/true)) return found;
    if (Provider found = of_ec2_tools_file()) return found;
    if (Provider found = of_boto_files()) return found;
    return container_url().empty() ? Provider() : of_container();
  }

 private:
  /// The chosen profile says where STS is, also for the roles of its source profiles.
  Sts sts() const {
    const std::string endpoint = chosen_.endpoint_of("sts");
    return {endpoint.empty() ? url_of_service("sts", region_) : endpoint, region_, chosen_.ca_bundle(), stop_};
  }

  Provider of_container() const {
    return [stop = stop_] { return from_container(stop); };
  }

  Provider of_profile(const Profile& profile, bool with_variables) const {
    if (Provider found = of_web_identity(profile, with_variables)) return found;
    if (!profile["sso_account_id"].empty() || !profile["sso_role_name"].empty())
      return needing_sign_in(profile, "pixstat does not sign in with SSO");
    if (Provider found = of_keys(profile, &Profile::in_credentials_file)) return found;
    if (!profile["login_session"].empty()) return needing_sign_in(profile, "pixstat cannot use its login_session");
    if (!profile.command().empty()) return [command = profile.command()] { return from_process(command); };
    return of_keys(profile, &Profile::in_config_file);
  }

  Provider of_web_identity(const Profile& profile, bool with_variables) const {
    const auto setting = [&](const char* name, const char* key) {
      return with_variables ? profile.setting(name, key) : profile[key];
    };
    const std::string file = setting("AWS_WEB_IDENTITY_TOKEN_FILE", "web_identity_token_file");
    if (file.empty()) return {};
    const std::string arn = setting("AWS_ROLE_ARN", "role_arn");
    if (arn.empty()) return failing("the web identity", "it needs AWS_ROLE_ARN, or the profile's role_arn");
    return [sts = sts(), role = role_session(arn, setting("AWS_ROLE_SESSION_NAME", "role_session_name")), file] {
      return sts.assume_role_with_web_identity(role, file);
    };
  }

  Provider of_role(const Profile& profile) {
    const std::string origin = origin_of(profile);
    const bool has_source_profile = !profile["source_profile"].empty();
    if (has_source_profile != profile["credential_source"].empty())
      return failing(origin, "its role_arn needs either source_profile or credential_source, and not both");
    if (!profile["mfa_serial"].empty()) return needing_sign_in(profile, "it needs an MFA code");

    Sts::Parameters role = role_session(profile["role_arn"], profile["role_session_name"]);
    role["ExternalId"] = profile["external_id"];
    role["DurationSeconds"] = profile["duration_seconds"];
    const Provider source = has_source_profile ? of_source_profile(profile) : of_credential_source(profile);
    return [sts = sts(), role, source, origin] {
      const Credentials signer = source ? source() : Credentials();
      if (signer.key.empty()) throw unavailable(origin, "its source_profile or credential_source gives none");
      return sts.assume_role(role, signer);
    };
  }

  Provider of_source_profile(const Profile& profile) {
    const std::string name = profile["source_profile"];
    const std::optional<Profile> source = Profile::named(name);
    if (!source) return failing(origin_of(profile), "there is no AWS profile " + printable(name));
    roles_.push_back(profile.name());
    // A source profile's keys come before its own role, so that a profile can be its own source.
    const bool is_own_source = name == profile.name() && has_keys(profile);
    if (!is_own_source && std::ranges::find(roles_, name) != roles_.end())
      return failing(origin_of(profile), "its source_profile settings form a loop");
    if (roles_.size() > max_role_depth)
      return failing(origin_of(chosen_), fmt::format("it leads through more than {} roles", max_role_depth));
    return assumes_role(*source) && !has_keys(*source) ? of_role(*source) : of_profile(*source, false);
  }

  Provider of_credential_source(const Profile& profile) const {
    const std::string kind = profile["credential_source"];
    if (kind == "Environment") return credentials_in_variables;
    if (kind == "EcsContainer") return of_container();
    if (kind == "Ec2InstanceMetadata")
      return [endpoint = chosen_.instance_endpoint(), stop = stop_] { return from_instance(endpoint, stop); };
    return failing(origin_of(profile),
                   "its credential_source must be Environment, EcsContainer or Ec2InstanceMetadata");
  }

  const Profile& chosen_;
  std::string region_;
  std::stop_token stop_;
  /// The profiles whose source is being followed.
  std::vector<std::string> roles_;
};

// NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)

}  // namespace

Credentials credentials_in_variables() {
  Credentials keys{variable({"AWS_ACCESS_KEY_ID"}), variable({"AWS_SECRET_ACCESS_KEY"})};
  if (keys.key.empty() != keys.secret.empty())
    throw Error(Failure::usage, "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or for a public bucket neither");
  if (!keys.key.empty()) keys.token = variable({"AWS_SECURITY_TOKEN", "AWS_SESSION_TOKEN"});
  return keys;
}

Provider configured_provider(const Profile& profile, const std::string& region, const std::stop_token& stop) {
  return Chain(profile, region, stop).first();
}

}  // namespace pixstat::aws
