#include "core/fs/s3_settings.hpp"

#include <fmt/format.h>

#include "core/base/environment.hpp"
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/fs/aws/profile.hpp"
#include "core/fs/aws/providers.hpp"
#include "core/fs/url.hpp"

namespace pixstat::inline fs {
namespace {

std::string either(const std::string& first, const std::string& second) {
  return first.empty() ? second : first;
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
  aws::credentials_in_variables();  // A server reports half a pair of keys when it starts.
  const aws::Profile profile = aws::Profile::chosen();
  S3Settings settings{.endpoint = profile.endpoint_of("s3"),
                      .region = either(variable({"AWS_REGION"}), profile.setting("AWS_DEFAULT_REGION", "region")),
                      .ca_bundle = profile.ca_bundle()};
  if (settings.region.empty()) settings.region = "us-east-1";
  if (!is_plain_name(settings.region)) {
    throw Error(
        Failure::usage,
        "AWS_REGION, or the profile's region, is not a valid region name; write it without quotes or a comment");
  }
  settings.addressing = addressing_of(
      lower_case(either(variable({"AWS_S3_ADDRESSING_STYLE"}), profile.nested("s3", "addressing_style"))));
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

}  // namespace pixstat::inline fs
