#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "core/base/bytes.hpp"

namespace pixstat::inline fs {

struct HttpResponse {
  long status = 0;
  /// With their names in lower case.
  std::map<std::string, std::string> headers;
  std::string body;
  /// What its Retry-After asks for, or 0.
  std::chrono::seconds retry_after{};
  /// Its Location, as an absolute URL.
  std::string redirect;
  /// False if only a closed connection ends its body, which is how a failure ends it too.
  bool has_clear_end = true;

  /// Empty if there is none.
  std::string header(const std::string& name) const { return headers.contains(name) ? headers.at(name) : ""; }
};

struct HttpRequest {
  std::string method = "GET";
  /// Already encoded.
  std::string url;
  /// Each is "Name: value".
  std::vector<std::string> headers;
  std::string body;
  /// Gives the body piece by piece instead, and 0 at its end.
  std::function<size_t(MutableBytes)> upload;
  /// Takes a successful response's body as it arrives.
  std::function<void(const HttpResponse& head, Bytes piece)> download;
  /// Called several times a second. Like the two above, it may throw to end the exchange.
  std::function<void()> poll;
  /// The longest time without any transfer; 0 means no limit.
  std::chrono::seconds idle_timeout{60};
  bool ignores_proxies = false;
  /// A file of the only certificates to trust, in place of the system's.
  std::string ca_bundle;
  /// For AWS's SigV4. Without a key the request goes unsigned.
  struct Signer {
    std::string scope;
    std::string key;
    std::string secret;
  } signer;
  /// Undo a Content-Encoding.
  bool decodes = false;
};

/// No complete response was received.
class HttpError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The server's certificate could not be verified.
class UntrustedServer : public HttpError {
 public:
  using HttpError::HttpError;
};

/// An HTTP and HTTPS client that reuses its connections and does not follow redirects. Not thread-safe.
class HttpClient {
 public:
  /// Throws Error.
  HttpClient();
  /// Throws HttpError, or Error if a proxy refuses, since another try would not help.
  HttpResponse send(const HttpRequest& request);

 private:
  /// libcurl's multi handle.
  std::unique_ptr<void, void (*)(void*)> connections_;
};

/// The pause before the next try, which doubles with each failure. It has jitter, so that requests which failed
/// together do not return together.
std::chrono::milliseconds backoff(int failures, std::chrono::milliseconds first, std::chrono::milliseconds longest);

/// False only if both are known, and differ in more than their quotes and their marks of weakness.
bool may_be_same_etag(std::string first, std::string second);

}  // namespace pixstat::inline fs
