#pragma once

#include <optional>
#include <string>

#include "server/http/message.hpp"

namespace pixstat {

/// Who may use the server.
struct Access {
  /// If set, every request but that for health must bear it.
  std::string token;
  /// Without a token, clients must have come by a loopback name, so that no web page can drive the server by
  /// rebinding its own name.
  bool loopback_only = true;

  std::optional<http::Response> refusal(const http::Request& request) const;
};

}  // namespace pixstat
