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
  /// In place of `token`, it allows only reading saved results, without file names.
  std::string read_token;

  /// It sends the read token.
  bool is_reader(const http::Request& request) const;
  std::optional<http::Response> refusal(const http::Request& request, bool admits_readers = false) const;
  bool reveals_token(std::string_view text) const;
};

}  // namespace pixstat::inline api
