#pragma once

#include "core/fs/http_client.hpp"

namespace pixstat::inline client {

/// A pixstat server, by the URL that the user gave. The token comes from the environment.
class ServerClient {
 public:
  /// Throws Error.
  explicit ServerClient(const std::string& url);

  /// `request.url` is the route, such as "v1/jobs". Throws HttpError.
  HttpResponse send(HttpRequest request);
  /// The same, but throws Error for that, and for any refusal.
  std::string ask(HttpRequest request);

  /// Throws Error with the server's message.
  [[noreturn]] void fail(const HttpResponse& refusal) const;
  [[noreturn]] void fail(const HttpError& error) const;

 private:
  std::string base_;
  std::string token_;
  HttpClient http_;
};

}  // namespace pixstat::inline client
