#include "server/api/access.hpp"

#include "core/base/text.hpp"
#include "server/http/url.hpp"

namespace pixstat::inline api {
namespace {

/// Constant-time comparison: the duration does not reveal where the first difference is.
bool equals_secret(std::string_view offered, std::string_view secret) {
  size_t difference = offered.size() ^ secret.size();
  for (size_t i = 0; i < offered.size(); ++i)
    difference |= static_cast<uint8_t>(offered[i] ^ secret[i % secret.size()]);
  return difference == 0;
}

}  // namespace

std::optional<http::Response> Access::refusal(const http::Request& request) const {
  if (!token.empty()) {
    constexpr std::string_view scheme = "bearer ";
    const std::string_view offered = request.header("authorization");
    if (lower_case(offered).starts_with(scheme) && equals_secret(trimmed(offered.substr(scheme.size())), token))
      return std::nullopt;
    return http::problem(401,
                         "this server requires its token (PIXSTAT_TOKEN) in the header 'Authorization: Bearer TOKEN'",
                         {{"WWW-Authenticate", "Bearer"}});
  }
  const std::string_view host = request.header("host");
  const auto address = http::parse_authority(host);
  if (loopback_only && !host.empty() && !(address && http::is_loopback(address->host))) {
    return http::problem(403,
                         "without a token, this server accepts only localhost or a loopback address as its host name");
  }
  const std::string_view origin = request.header("origin");
  const auto page = http::parse_url(origin);
  // Browsers fetch an image or a frame without an Origin. Links from other sites are allowed.
  const bool is_embedded =
      request.header("sec-fetch-site").ends_with("-site") && request.header("sec-fetch-dest") != "document";
  if (is_embedded || (!origin.empty() && !(page && page->authority() == host))) {
    return http::problem(403, "without a token, this server rejects requests from other sites");
  }
  return std::nullopt;
}

}  // namespace pixstat::inline api
