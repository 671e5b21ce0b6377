#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "pixstat/error.hpp"

namespace pixstat::inline fs {
class Pipe;
}

namespace pixstat::http {

using Fields = std::vector<std::pair<std::string, std::string>>;

struct Request {
  /// HEAD arrives as GET.
  std::string method;
  /// Decoded, as are the query's names and values.
  std::string path;
  Fields query;
  /// With their names in lower case.
  Fields headers;
  std::string body;
  /// Replaces `body` for an upload that is still arriving.
  std::shared_ptr<Pipe> upload;

  /// Empty if there is none.
  std::string_view header(std::string_view name) const;
};

struct Response {
  unsigned status = 200;
  std::string content_type = "application/json";
  std::string body;
  Fields headers;
  /// Makes the body a stream. It is polled on an I/O thread, and returns the new text, or nullopt at the end.
  std::function<std::optional<std::string>()> more;
  /// Of an internal error. It is logged, and not sent.
  std::string cause;
};

/// An error response in the format of RFC 9457.
Response problem(unsigned status, std::string_view detail, Fields headers = {}, const std::vector<Advice>& advice = {});

/// The status line and the headers. A stream is chunked with keep-alive; otherwise it ends when the connection closes.
std::string head_of(const Response& response, bool keep_alive);

}  // namespace pixstat::http
