#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace pixstat {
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
  /// Has the body instead, while it is still arriving.
  std::shared_ptr<Pipe> upload;

  /// Empty if there is none.
  std::string_view header(std::string_view name) const;
};

struct Response {
  unsigned status = 200;
  std::string content_type = "application/json";
  std::string body;
  Fields headers;
  /// Makes the body an open stream. It is asked often, on an I/O thread, for whatever is new, and gives none at the
  /// end.
  std::function<std::optional<std::string>()> more;
};

/// An error as RFC 9457 has it.
Response problem(unsigned status, std::string_view detail, Fields headers = {});

/// The status line and the headers. A stream is chunked if the connection is kept, and otherwise ends with it.
std::string head_of(const Response& response, bool keep_alive);

}  // namespace pixstat::http
