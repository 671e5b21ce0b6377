#include "core/fs/aws/issuers.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <re2/re2.h>

#include <fstream>

#include "core/base/environment.hpp"
#include "core/base/error.hpp"
#include "core/base/sleep.hpp"
#include "core/base/text.hpp"
#include "core/fs/aws/profile.hpp"
#include "core/fs/http_client.hpp"
#include "core/fs/s3_settings.hpp"
#include "core/fs/url.hpp"

namespace pixstat::aws {
namespace {

using namespace std::chrono_literals;

constexpr size_t max_answer_bytes = size_t{1} << 20;
constexpr std::chrono::seconds issuer_patience(20);
// As in botocore.
constexpr int sts_tries = 5;
constexpr int local_service_tries = 3;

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

std::string code_of(const HttpResponse& response) {
  pugi::xml_document tree;
  tree.load_string(response.body.c_str());
  return tree.first_child().child("Error").child_value("Code");
}

std::string refusal_in(const HttpResponse& response) {
  const std::string code = code_of(response);
  return fmt::format("it answered {}{}", response.status, is_plain_name(code) ? " (" + code + ")" : "");
}

/// Calls `attempt` until it throws no HttpError.
Credentials with_retries(int max_tries, std::string_view origin, const std::stop_token& stop,
                         const std::function<Credentials()>& attempt) {
  for (int tries = 1;; ++tries) {
    try {
      return attempt();
    } catch (const HttpError& error) {
      if (tries == max_tries) throw unavailable(fmt::format("{} after {} tries", origin, tries), error.what());
    }
    if (!sleep_unless_stopped(backoff(tries, 1s, 4s), stop)) throw cancelled();
  }
}

/// A container's or an instance's, which may give any answer while it starts.
Credentials from_local_service(const HttpRequest& request, std::string_view origin, const std::stop_token& stop) {
  return with_retries(local_service_tries, origin, stop, [&] {
    const HttpResponse response = send(request, issuer_patience, stop);
    if (response.status != 200) throw HttpError(refusal_in(response));
    if (!nlohmann::json::accept(response.body)) throw HttpError("its answer is not JSON");
    return from_json(response.body, origin);
  });
}

bool is_temporary_at_sts(const HttpResponse& response) {
  const std::string code = code_of(response);
  return (response.status >= 500 && response.status != 501) || response.status == 429 ||
         code.find("Throttl") != std::string::npos || code == "IDPCommunicationError";
}

HttpResponse send_to_sts(const HttpRequest& request, const std::stop_token& stop) try {
  return send(request, issuer_patience, stop);
} catch (const UntrustedServer& error) {
  throw unavailable("STS", fmt::format("{}; {}", error.what(), ca_bundle_advice));
}

Credentials ask_sts(const Sts& sts, const std::string& action, const Sts::Parameters& parameters,
                    const Credentials& signer) {
  HttpRequest request{.method = "POST",
                      .url = sts.url,
                      .headers = {"Content-Type: application/x-www-form-urlencoded"},
                      .body = fmt::format("Action={}&Version=2011-06-15", action),
                      .ca_bundle = sts.ca_bundle,
                      .signer = {fmt::format("aws:amz:{}:sts", sts.region), signer.key, signer.secret}};
  for (const auto& [name, value] : parameters) {
    if (!value.empty()) request.body += fmt::format("&{}={}", name, percent_encoded(value));
  }
  if (!signer.token.empty()) request.headers.push_back("x-amz-security-token: " + signer.token);
  return with_retries(sts_tries, "STS", sts.stop, [&] {
    const HttpResponse response = send_to_sts(request, sts.stop);
    if (is_temporary_at_sts(response)) throw HttpError(refusal_in(response));
    if (response.status != 200) throw unavailable("STS", refusal_in(response));
    pugi::xml_document tree;
    tree.load_string(response.body.c_str());
    const pugi::xml_node found = tree.first_child().child((action + "Result").c_str()).child("Credentials");
    const auto field = [&](const char* name) { return std::string(trimmed(found.child_value(name))); };
    return checked({field("AccessKeyId"), field("SecretAccessKey"), field("SessionToken")}, field("Expiration"), "STS");
  });
}

}  // namespace

Error unavailable(std::string_view origin, std::string_view reason) {
  return {Failure::data, fmt::format("cannot get AWS credentials from {}: {}", origin, reason)};
}

Credentials checked(Credentials credentials, const std::string& expiry, std::string_view origin) {
  const std::string all = credentials.key + credentials.secret + credentials.token;
  if (credentials.key.empty() || credentials.secret.empty() || printable(all) != all)
    throw unavailable(origin, "it gave no valid access key and secret");
  if (expiry.empty()) return credentials;
  credentials.expiry = parse_time(expiry);
  if (!credentials.expiry) throw unavailable(origin, "its Expiration is not a time in ISO 8601");
  return credentials;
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

std::string container_url() {
  const std::string path = variable({"AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"});
  return path.empty() ? variable({"AWS_CONTAINER_CREDENTIALS_FULL_URI"}) : "http://169.254.170.2" + path;
}

Credentials from_container(const std::stop_token& stop) {
  constexpr std::string_view origin = "the container's endpoint";
  HttpRequest request{.url = container_url(), .ignores_proxies = true};
  if (request.url.empty()) return {};
  // The hosts to which AWS's SDKs send the token unencrypted: loopback, ECS's and EKS's.
  const RE2 local(R"(^http://(localhost|127(\.\d+){3}|\[::1\]|169\.254\.170\.23?|\[fd00:ec2::23\])(:\d+)?(/|$))");
  if (!request.url.starts_with("https://") && !RE2::PartialMatch(request.url, local))
    throw unavailable(origin, "its URL must be HTTPS, or local");

  const std::string file = variable({"AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"});
  const std::string token = file.empty() ? variable({"AWS_CONTAINER_AUTHORIZATION_TOKEN"}) : token_in(file, origin);
  if (!token.empty()) request.headers.push_back("Authorization: " + token);
  return from_local_service(request, origin, stop);
}

Credentials from_instance(const std::string& endpoint, const std::stop_token& stop) {
  constexpr std::string_view origin = "the instance's role";
  if (lower_case(variable({"AWS_EC2_METADATA_DISABLED"})) == "true") return {};
  const std::string root = (endpoint.empty() ? "http://169.254.169.254" : endpoint) + "/latest/";
  HttpRequest request{.url = root + "meta-data/iam/security-credentials/", .ignores_proxies = true};
  try {
    const HttpResponse token = send({.method = "PUT",
                                     .url = root + "api/token",
                                     .headers = {"X-aws-ec2-metadata-token-ttl-seconds: 60", "Content-Length: 0"},
                                     .ignores_proxies = true},
                                    2s, stop);
    if (token.status == 200) request.headers = {"X-aws-ec2-metadata-token: " + printable(token.body)};
    const HttpResponse role = send(request, 2s, stop);
    if (role.status != 200) return {};
    request.url += percent_encoded(trimmed(role.body));
  } catch (const HttpError&) {
    return {};
  }
  return from_local_service(request, origin, stop);
}

Credentials Sts::assume_role(const Parameters& role, const Credentials& source) const {
  return ask_sts(*this, "AssumeRole", role, source);
}

Credentials Sts::assume_role_with_web_identity(Parameters role, const std::string& token_file) const {
  role["WebIdentityToken"] = token_in(token_file, "the web identity");
  return ask_sts(*this, "AssumeRoleWithWebIdentity", role, {});
}

}  // namespace pixstat::aws
