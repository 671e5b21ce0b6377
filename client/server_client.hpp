#pragma once

#include "core/base/json.hpp"
#include "core/fs/http_client.hpp"

namespace pixstat::inline client {

/// Throws Error.
Json parse_response(std::string_view body);

/// A pixstat server, by the URL that the user gave. The token comes from the environment.
class ServerClient {
 public:
  /// Throws Error.
  explicit ServerClient(const std::string& url);

  /// In its plain form, without a slash at its end.
  const std::string& url() const { return base_; }

  /// `request.url` is the route, such as "v1/jobs". Throws HttpError.
  HttpResponse send(HttpRequest request);
  /// The same, for a request whose body, if any, is JSON. Throws Error unless it succeeds.
  HttpResponse ask(HttpRequest request);
  /// Saves the manifest of the job at this route, in the format of the file's ending. Throws Error, and what `send`
  /// does.
  void download_manifest(const std::string& job, const std::string& path,
                         const std::function<HttpResponse(HttpRequest)>& send) const;

  /// Throws Error with the server's message.
  [[noreturn]] void fail(const HttpResponse& refusal) const;
  [[noreturn]] void fail(const HttpError& error) const;

 private:
  std::string base_;
  std::string token_;
  HttpClient http_;
};

}  // namespace pixstat::inline client
