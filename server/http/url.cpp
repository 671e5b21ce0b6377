#include "server/http/url.hpp"

#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
#include <fmt/format.h>

#include "core/base/text.hpp"

namespace pixstat::http {

namespace urls = boost::urls;

std::string Url::authority() const {
  return (host.find(':') == std::string::npos ? host : '[' + host + ']') + (port.empty() ? "" : ':' + port);
}

std::optional<Url> parse_url(std::string_view text) {
  // curl and browsers send a glob's brackets, and curl also other scripts, without encoding them.
  std::string encoded;
  bool in_query = false;
  for (const char c : text) {
    in_query = in_query || c == '?';
    const auto byte = static_cast<uint8_t>(c);
    const bool raw = in_query && (byte >= 0x80 || std::string_view("[]{}|^\\").find(c) != std::string_view::npos);
    encoded += raw ? fmt::format("%{:02X}", byte) : std::string(1, c);
  }
  const auto parsed = text.starts_with('/') ? urls::parse_origin_form(encoded) : urls::parse_uri(encoded);
  if (!parsed) return std::nullopt;
  // Boost 1.81 takes 127.0.0.1.example.org for an address, and the rest for a path.
  if (parsed->has_authority() && !parsed->encoded_path().empty() && !parsed->is_path_absolute()) return std::nullopt;
  Url url{lower_case(std::string(parsed->scheme())), parsed->host_address(), std::string(parsed->port()),
          parsed->path()};
  for (const auto& parameter : parsed->params()) {
    if (!parameter.key.empty() || parameter.has_value) url.query.emplace_back(parameter.key, parameter.value);
  }
  return url;
}

std::optional<Url> parse_authority(std::string_view text) {
  return text.find_first_of("/?#@") == std::string_view::npos ? parse_url(fmt::format("http://{}", text))
                                                              : std::nullopt;
}

bool is_loopback(const std::string& host) {
  if (const auto v4 = urls::parse_ipv4_address(host)) return v4->is_loopback();
  if (const auto v6 = urls::parse_ipv6_address(host)) return v6->is_loopback();
  return lower_case(host) == "localhost";
}

}  // namespace pixstat::http
