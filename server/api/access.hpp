#pragma once

#include <optional>
#include <string>

#include "server/http/message.hpp"

namespace pixstat::inline api {

/// Who may use the server.
struct Access {
  /// If set, every request except the health check must send it.
  std::string token;
  /// Without a token, the Host header must be a loopback name. This blocks DNS rebinding by web pages.
  bool loopback_only = true;

  std::optional<http::Response> refusal(const http::Request& request) const;
};

}  // namespace pixstat::inline api
