#include "core/storage/s3_settings.hpp"

#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace pixstat {
namespace {

/// The first of these variables that is set.
std::string variable(std::initializer_list<const char*> names) {
  for (const char* const name : names) {
    const char* const value = std::getenv(name);
    std::string text(trimmed(value != nullptr ? value : ""));
    if (printable(text) != text) throw Error(Failure::usage, fmt::format("{} contains a control character", name));
    if (!text.empty()) return text;
  }
  return "";
}

S3Settings::Addressing addressing_from_environment() {
  const std::string style = lower_case(variable({"AWS_S3_ADDRESSING_STYLE"}));
  if (style.empty() || style == "auto") return S3Settings::Addressing::automatic;
  if (style == "path") return S3Settings::Addressing::path;
  if (style == "virtual") return S3Settings::Addressing::virtual_host;
  throw Error(Failure::usage, "AWS_S3_ADDRESSING_STYLE must be auto, path or virtual");
}

}  // namespace

bool is_plain_name(std::string_view name) {
  return !name.empty() && name.size() < 256 && percent_encoded(name) == name && std::isalnum(name.front()) != 0;
}

S3Settings S3Settings::from_environment() {
  S3Settings settings{variable({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}),
                      variable({"AWS_REGION", "AWS_DEFAULT_REGION"})};
  while (settings.endpoint.ends_with('/')) settings.endpoint.pop_back();
  if (!settings.endpoint.empty() && !settings.endpoint.starts_with("http://") &&
      !settings.endpoint.starts_with("https://")) {
    throw Error(Failure::usage, "AWS_ENDPOINT_URL must begin with https:// or http://");
  }
  if (settings.region.empty()) settings.region = "us-east-1";
  if (!is_plain_name(settings.region)) throw Error(Failure::usage, "AWS_REGION is not a valid region name");
  settings.addressing = addressing_from_environment();
  const std::string payer = variable({"AWS_REQUEST_PAYER"});
  settings.requester_pays = lower_case(payer) == "requester";
  if (!payer.empty() && !settings.requester_pays) throw Error(Failure::usage, "AWS_REQUEST_PAYER must be requester");
  settings.signer = {fmt::format("aws:amz:{}:s3", settings.region), variable({"AWS_ACCESS_KEY_ID"}),
                     variable({"AWS_SECRET_ACCESS_KEY"})};
  if (settings.signer.key.empty() != settings.signer.secret.empty()) {
    throw Error(Failure::usage, "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or for a public bucket neither");
  }
  if (!settings.signer.key.empty()) settings.session_token = variable({"AWS_SESSION_TOKEN"});
  return settings;
}

std::string S3Settings::url_of(std::string_view bucket) const {
  const std::string store =
      endpoint.empty() ? fmt::format("https://s3.{}.amazonaws.com{}", region, region.starts_with("cn-") ? ".cn" : "")
                       : endpoint;
  // AWS's certificate covers only one more label.
  const bool fits_host = endpoint.empty() && bucket.find('.') == std::string_view::npos;
  if (addressing == Addressing::path || (addressing == Addressing::automatic && !fits_host))
    return fmt::format("{}/{}/", store, bucket);
  const size_t host = store.find("//") + 2;
  return fmt::format("{}{}.{}/", store.substr(0, host), bucket, store.substr(host));
}

}  // namespace pixstat
