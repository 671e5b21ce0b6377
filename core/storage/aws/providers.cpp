#include "core/storage/aws/providers.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <re2/re2.h>

#include <fstream>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/storage/aws/profile.hpp"
#include "core/storage/http_client.hpp"
#include "core/storage/s3_settings.hpp"

namespace pixstat::aws {
namespace {

using namespace std::chrono_literals;

constexpr size_t max_answer_bytes = size_t{1} << 20;
constexpr int max_role_depth = 8;

Error unavailable(std::string_view origin, std::string_view reason) {
  return {Failure::data, fmt::format("cannot get AWS credentials from {}: {}", origin, reason)};
}

/// ISO 8601, as in 2026-01-31T09:30:00.250Z or with an offset.
std::optional<std::chrono::system_clock::time_point> parse_time(std::string text) {
  if (const size_t dot = text.find('.'); dot != std::string::npos)
    text.erase(dot, text.find_first_not_of("0123456789", dot + 1) - dot);
  std::tm time{};
  const char* const rest = ::strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &time);
  if (rest == nullptr) return std::nullopt;
  ::strptime(rest, "%z", &time);
  const long offset_s = time.tm_gmtoff;
  return std::chrono::system_clock::from_time_t(::timegm(&time) - offset_s);
}

/// No message repeats any of it.
Credentials checked(Credentials credentials, const std::string& expiry, std::string_view origin) {
  const std::string all = credentials.key + credentials.secret + credentials.token;
  if (credentials.key.empty() || credentials.secret.empty() || printable(all) != all)
    throw unavailable(origin, "it gave no valid access key and secret");
  if (expiry.empty()) return credentials;
  credentials.expiry = parse_time(expiry);
  if (!credentials.expiry) throw unavailable(origin, "its Expiration is not a time in ISO 8601");
  return credentials;
}

Credentials from_json(const std::string& text, std::string_view origin) {
  const auto json = nlohmann::json::parse(text, nullptr, false);
  const auto field = [&](const char* key) {
    return json.contains(key) && json[key].is_string() ? json[key].get<std::string>() : "";
  };
  return checked({field("AccessKeyId"), field("SecretAccessKey"), field("SessionToken") + field("Token")},
                 field("Expiration"), origin);
}

std::string token_in(const std::string& path, std::string_view origin) {
  std::string token;
  if (!std::getline(std::ifstream(path), token)) throw unavailable(origin, "its token file cannot be read");
  return printable(trimmed(token));
}

/// Throws HttpError, also once it has taken longer than `patience`.
HttpResponse send(HttpRequest request, std::chrono::seconds patience, const std::stop_token& stop) {
  request.poll = [&stop, end = std::chrono::steady_clock::now() + patience] {
    if (stop.stop_requested()) throw cancelled();
    if (std::chrono::steady_clock::now() > end) throw HttpError("no answer in time");
  };
  return HttpClient().send(request);
}

std::string answer_to(const HttpRequest& request, std::string_view origin, const std::stop_token& stop) try {
  HttpResponse response = send(request, 20s, stop);
  if (response.status == 200) return std::move(response.body);
  pugi::xml_document tree;
  tree.load_string(response.body.c_str());
  const std::string code = tree.first_child().child("Error").child_value("Code");
  throw unavailable(origin,
                    fmt::format("it answered {}{}", response.status, is_plain_name(code) ? " (" + code + ")" : ""));
} catch (const HttpError& error) {
  throw unavailable(origin, error.what());
}

Credentials from_process(const std::string& command) {
  constexpr std::string_view origin = "credential_process";
  // The command is the user's own setting. Standard input may be the dataset.
  FILE* const output = ::popen(("exec </dev/null\n" + command).c_str(), "re");  // NOLINT(cert-env33-c)
  if (output == nullptr) throw unavailable(origin, "it cannot be started");
  std::string text(max_answer_bytes, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), output));
  if (::pclose(output) != 0) throw unavailable(origin, "the command failed");
  return from_json(text, origin);
}

Credentials from_container(const std::stop_token& stop) {
  constexpr std::string_view origin = "the container's endpoint";
  const std::string path = variable({"AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"});
  HttpRequest request{
      .url = path.empty() ? variable({"AWS_CONTAINER_CREDENTIALS_FULL_URI"}) : "http://169.254.170.2" + path,
      .ignores_proxies = true};
  if (request.url.empty()) return {};
  // The hosts to which AWS's SDKs send the token unencrypted: loopback, ECS's and EKS's.
  const RE2 local(R"(^http://(localhost|127(\.\d+){3}|\[::1\]|169\.254\.170\.23?|\[fd00:ec2::23\])(:\d+)?(/|$))");
  if (!request.url.starts_with("https://") && !RE2::PartialMatch(request.url, local))
    throw unavailable(origin, "its URL must be HTTPS, or local");

  const std::string file = variable({"AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"});
  const std::string token = file.empty() ? variable({"AWS_CONTAINER_AUTHORIZATION_TOKEN"}) : token_in(file, origin);
  if (!token.empty()) request.headers.push_back("Authorization: " + token);
  return from_json(answer_to(request, origin, stop), origin);
}

/// Follows the settings of profiles to credentials.
class Resolver {
 public:
  Resolver(std::string region, std::stop_token stop) : region_(std::move(region)), stop_(std::move(stop)) {}

  Credentials of(const Profile& profile, int depth = 0) const {
    const std::string origin = "the profile " + printable(profile.name());
    if (depth > max_role_depth) throw unavailable(origin, "its source_profile leads in a circle");
    // A source profile's keys come before its own role, so that a profile can be its own source.
    const bool has_keys = !profile["aws_access_key_id"].empty();
    if (!profile["role_arn"].empty() && !(depth > 0 && has_keys)) return role_of(profile, origin, depth);
    if (has_keys) {
      return checked({profile["aws_access_key_id"], profile["aws_secret_access_key"], profile["aws_session_token"]}, "",
                     origin);
    }
    if (!profile["credential_process"].empty()) return from_process(profile["credential_process"]);
    if (!profile["sso_account_id"].empty() || !profile["login_session"].empty()) {
      throw unavailable(origin, fmt::format("pixstat does not sign in; use a profile with credential_process = aws "
                                            "configure export-credentials --format process --profile {}",
                                            printable(profile.name())));
    }
    return {};
  }

  Credentials of_web_identity(const std::string& role, const std::string& session, const std::string& file) const {
    return assume("AssumeRoleWithWebIdentity", role, session,
                  "&WebIdentityToken=" + percent_encoded(token_in(file, "the web identity")), {});
  }

 private:
  Credentials role_of(const Profile& profile, const std::string& origin, int depth) const {
    const std::string role = profile["role_arn"];
    const std::string session = profile["role_session_name"];
    if (const std::string file = profile["web_identity_token_file"]; !file.empty())
      return of_web_identity(role, session, file);
    if (!profile["mfa_serial"].empty()) throw unavailable(origin, "it needs an MFA code; use credential_process");

    const std::string kind = profile["credential_source"];
    Credentials source;
    if (kind == "Environment") source = credentials_in_variables();
    if (kind == "EcsContainer") source = from_container(stop_);
    if (kind == "Ec2InstanceMetadata") source = instance_credentials(stop_);
    if (!profile["source_profile"].empty()) source = of(Profile::named(profile["source_profile"]), depth + 1);
    if (source.key.empty()) throw unavailable(origin, "its source_profile or credential_source gives none");

    std::string more;
    if (!profile["external_id"].empty()) more += "&ExternalId=" + percent_encoded(profile["external_id"]);
    if (!profile["duration_seconds"].empty())
      more += "&DurationSeconds=" + percent_encoded(profile["duration_seconds"]);
    return assume("AssumeRole", role, session, more, source);
  }

  Credentials assume(const std::string& action, const std::string& role, const std::string& session,
                     const std::string& more, const Credentials& signer) const {
    const std::string endpoint = variable({"AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL"});
    HttpRequest request{
        .method = "POST",
        .url = endpoint.empty() ? url_of_service("sts", region_) : endpoint,
        .headers = {"Content-Type: application/x-www-form-urlencoded"},
        .body = fmt::format("Action={}&Version=2011-06-15&RoleArn={}&RoleSessionName={}{}", action,
                            percent_encoded(role), session.empty() ? "pixstat" : percent_encoded(session), more),
        .signer = {fmt::format("aws:amz:{}:sts", region_), signer.key, signer.secret}};
    if (!signer.token.empty()) request.headers.push_back("x-amz-security-token: " + signer.token);
    pugi::xml_document tree;
    tree.load_string(answer_to(request, "STS", stop_).c_str());
    const pugi::xml_node found = tree.first_child().child((action + "Result").c_str()).child("Credentials");
    const auto field = [&](const char* name) { return std::string(trimmed(found.child_value(name))); };
    return checked({field("AccessKeyId"), field("SecretAccessKey"), field("SessionToken")}, field("Expiration"), "STS");
  }

  std::string region_;
  std::stop_token stop_;
};

}  // namespace

Credentials credentials_in_variables() {
  Credentials keys{variable({"AWS_ACCESS_KEY_ID"}), variable({"AWS_SECRET_ACCESS_KEY"})};
  if (keys.key.empty() != keys.secret.empty())
    throw Error(Failure::usage, "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or for a public bucket neither");
  if (!keys.key.empty()) keys.token = variable({"AWS_SESSION_TOKEN"});
  return keys;
}

Credentials configured_credentials(const std::string& region, const std::stop_token& stop) {
  Credentials found = credentials_in_variables();
  if (!found.key.empty()) return found;
  const Resolver resolver(region, stop);
  const std::string token_file = variable({"AWS_WEB_IDENTITY_TOKEN_FILE"});
  // A profile that the user names comes before the identity that a cluster gives, and the default profile after it.
  if (token_file.empty() || !variable({"AWS_PROFILE"}).empty()) found = resolver.of(Profile::chosen());
  if (found.key.empty() && !token_file.empty())
    found = resolver.of_web_identity(variable({"AWS_ROLE_ARN"}), variable({"AWS_ROLE_SESSION_NAME"}), token_file);
  return found.key.empty() ? from_container(stop) : found;
}

Credentials instance_credentials(const std::stop_token& stop) try {
  if (lower_case(variable({"AWS_EC2_METADATA_DISABLED"})) == "true") return {};
  std::string endpoint = variable({"AWS_EC2_METADATA_SERVICE_ENDPOINT"});
  if (endpoint.empty()) endpoint = "http://169.254.169.254";
  if (!endpoint.ends_with('/')) endpoint += '/';
  const HttpResponse token = send({.method = "PUT",
                                   .url = endpoint + "latest/api/token",
                                   .headers = {"X-aws-ec2-metadata-token-ttl-seconds: 60", "Content-Length: 0"},
                                   .ignores_proxies = true},
                                  2s, stop);
  HttpRequest request{.url = endpoint + "latest/meta-data/iam/security-credentials/", .ignores_proxies = true};
  if (token.status == 200) request.headers = {"X-aws-ec2-metadata-token: " + printable(token.body)};
  const HttpResponse role = send(request, 2s, stop);
  if (role.status != 200) return {};
  request.url += percent_encoded(trimmed(role.body));
  return from_json(answer_to(request, "the instance's role", stop), "the instance's role");
} catch (const HttpError&) {
  return {};
}

}  // namespace pixstat::aws
