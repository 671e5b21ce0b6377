#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "server/http/message.hpp"

namespace pixstat::http {

struct Url {
  std::string scheme;
  /// An IPv6 address is without its brackets.
  std::string host;
  std::string port;
  /// Decoded, so ".." and "/" may be anywhere.
  std::string path;
  Fields query;

  /// "host:port", as it stands in a URL.
  std::string authority() const;
};

/// An absolute URL, or a request's target.
std::optional<Url> parse_url(std::string_view text);
/// "host" or "host:port".
std::optional<Url> parse_authority(std::string_view text);

/// "localhost", or a loopback address. No other name is looked up.
bool is_loopback(const std::string& host);

}  // namespace pixstat::http
