#include "core/storage/s3_settings.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/storage/aws/profile.hpp"
#include "core/storage/aws/providers.hpp"
#include "core/storage/http_client.hpp"

namespace pixstat {
namespace {

using aws::variable;

std::string either(const std::string& first, const std::string& second) {
  return first.empty() ? second : first;
}

/// Keys in the environment are of another account than the profile's. A missing profile is reported with credentials.
std::function<std::string(const std::string&)> settings_of_profile() try {
  if (!aws::credentials_in_variables().key.empty() && variable({"AWS_PROFILE"}).empty())
    return [](const std::string& /*key*/) { return ""; };
  return [profile = aws::Profile::chosen()](const std::string& key) { return profile[key]; };
} catch (const Error& error) {
  if (error.failure() == Failure::usage) throw;
  return [](const std::string& /*key*/) { return ""; };
}

S3Settings::Addressing addressing_of(const std::string& style) {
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
  const auto profile = settings_of_profile();
  const std::string region = variable({"AWS_REGION", "AWS_DEFAULT_REGION"});
  S3Settings settings{either(variable({"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}), profile("endpoint_url")),
                      either(region, either(profile("region"), "us-east-1")), either(region, "us-east-1")};
  while (settings.endpoint.ends_with('/')) settings.endpoint.pop_back();
  if (!settings.endpoint.empty() && !settings.endpoint.starts_with("http://") &&
      !settings.endpoint.starts_with("https://")) {
    throw Error(Failure::usage, "AWS_ENDPOINT_URL must begin with https:// or http://");
  }
  if (!is_plain_name(settings.region)) throw Error(Failure::usage, "AWS_REGION is not a valid region name");
  settings.addressing =
      addressing_of(lower_case(either(variable({"AWS_S3_ADDRESSING_STYLE"}), profile("s3.addressing_style"))));
  const std::string payer = variable({"AWS_REQUEST_PAYER"});
  settings.requester_pays = lower_case(payer) == "requester";
  if (!payer.empty() && !settings.requester_pays) throw Error(Failure::usage, "AWS_REQUEST_PAYER must be requester");
  return settings;
}

std::string url_of_service(std::string_view service, std::string_view region) {
  return fmt::format("https://{}.{}.amazonaws.com{}", service, region, region.starts_with("cn-") ? ".cn" : "");
}

std::string S3Settings::url_of(std::string_view bucket, std::string_view in_region) const {
  const std::string store = either(endpoint, url_of_service("s3", in_region));
  // AWS's certificate covers only one more label.
  const bool fits_host = endpoint.empty() && bucket.find('.') == std::string_view::npos;
  if (addressing == Addressing::path || (addressing == Addressing::automatic && !fits_host))
    return fmt::format("{}/{}/", store, bucket);
  const size_t host = store.find("//") + 2;
  return fmt::format("{}{}.{}/", store.substr(0, host), bucket, store.substr(host));
}

}  // namespace pixstat
