#pragma once

#include "core/base/web.hpp"

namespace pixstat {

/// A pixstat server, by the URL that the user gave. The token comes from the environment.
class ServerClient {
 public:
  /// Throws Error.
  explicit ServerClient(const std::string& url);

  /// `request.url` is the route, such as "v1/jobs". Throws WebError.
  WebResponse send(WebRequest request);
  /// The same, but throws Error for that, and for any refusal.
  std::string ask(WebRequest request);

  /// In the server's own words.
  [[noreturn]] void fail(const WebResponse& refusal) const;
  [[noreturn]] void fail(const WebError& error) const;

 private:
  std::string base_;
  std::string token_;
  WebClient web_;
};

}  // namespace pixstat
