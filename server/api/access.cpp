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

bool sends(const http::Request& request, std::string_view token) {
  constexpr std::string_view scheme = "bearer ";
  const std::string_view offered = request.header("authorization");
  return !token.empty() && lower_case(offered).starts_with(scheme) &&
         equals_secret(trimmed(offered.substr(scheme.size())), token);
}

}  // namespace

bool Access::is_reader(const http::Request& request) const {
  return sends(request, read_token);
}

bool Access::reveals_token(std::string_view text) const {
  const auto has = [&](const std::string& secret) {
    return !secret.empty() && text.find(secret) != std::string_view::npos;
  };
  return has(token) || has(read_token);
}

std::optional<http::Response> Access::refusal(const http::Request& request, bool admits_readers) const {
  if (!token.empty()) {
    if (sends(request, token) || (admits_readers && is_reader(request))) return std::nullopt;
    if (is_reader(request)) return http::problem(403, "this token may only read saved results");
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
