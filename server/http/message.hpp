#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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

  /// Empty if there is none.
  std::string_view header(std::string_view name) const;
};

struct Response {
  unsigned status = 200;
  std::string content_type = "application/json";
  std::string body;
  Fields headers;
};

/// An error as RFC 9457 has it.
Response problem(unsigned status, std::string_view detail, Fields headers = {});

/// To be called once, from any thread.
using Respond = std::function<void(Response)>;

/// Runs on an I/O thread, so it must not block. `gone` is set if the client leaves before it has its answer.
using Handler = std::function<void(const Request& request, const std::stop_token& gone, const Respond& respond)>;

}  // namespace pixstat::http
