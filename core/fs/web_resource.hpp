#pragma once

#include <mutex>

#include "core/fs/connection.hpp"
#include "core/fs/url.hpp"
#include "pixstat/error.hpp"

namespace pixstat::inline fs {

/// What tells the versions of a file on the web apart. A part that is not known is empty.
struct WebVersion {
  static WebVersion of(const HttpResponse& response);

  /// Whether a change to the file would show.
  bool is_telling() const;
  bool may_be(const WebVersion& later) const;

  std::optional<uint64_t> size;
  std::string etag;
  std::string modified;
};

/// The first byte that a response holds. None if its Content-Range cannot be read.
std::optional<uint64_t> first_byte_of(const HttpResponse& response);
/// Whether the server has compressed the body.
bool is_encoded(const HttpResponse& response);

/// A download throws it once it has all that it wants.
struct HasEnough : std::exception {};

/// How to treat one site.
struct WebRules {
  /// The value of the header Authorization, and the only origin that gets it.
  std::string authorization;
  std::string origin;
  /// If set, whether a redirect may lead there.
  std::function<bool(const Url&)> may_lead_to;
  /// What to do about a refusal, or nothing.
  std::function<std::string(const HttpResponse&)> advise;
};

/// One address on the web. Thread-safe. Its messages have the label, and nothing of the address.
class WebResource {
 public:
  WebResource(Url url, std::string label, std::shared_ptr<const WebRules> rules);

  const Url& url() const { return url_; }
  const Errand& errand() const { return errand_; }

  /// One try, which follows redirects. Returns a success or a refusal, and throws HttpError for a temporary error.
  HttpResponse get(Connection& connection, const HttpRequest& request) const;
  /// Exactly these bytes of that version. An interrupted transfer is resumed. Throws Error.
  Buffer read(Connection& connection, const WebVersion& wanted, uint64_t first, uint64_t count) const;

  Error refusal(const HttpResponse& response) const;
  Error change() const;

 private:
  HttpResponse follow(Connection& connection, Url url, const HttpRequest& request) const;
  Url next_after(const Url& url, const HttpResponse& redirect) const;
  /// Gives `take` what one response has of these bytes, and returns how much that was.
  uint64_t read_some(Connection& connection, const WebVersion& wanted, uint64_t first, uint64_t count,
                     const Connection::Take& take) const;
  void remember(std::optional<Url> target) const;
  Error fault(std::string_view what, Failure failure = Failure::data) const;

  Url url_;
  Errand errand_;
  std::shared_ptr<const WebRules> rules_;
  mutable std::mutex mutex_;
  /// Where the last redirect led. Going there at once saves a request for each range, of which the Hub allows few.
  mutable std::optional<Url> target_;
};

}  // namespace pixstat::inline fs
