#pragma once

#include <atomic>
#include <chrono>
#include <stop_token>

#include "server/http/message.hpp"

namespace pixstat::http {

/// The decision about a request, made after its headers have been read.
struct Admission {
  /// If set, the body is not requested or read.
  std::optional<Response> refusal;
  uint64_t max_body_bytes = uint64_t{1} << 20;
  /// Decides from the start of a body whether to stream it as an upload. Null if the route takes no uploads.
  bool (*is_upload)(std::string_view start) = nullptr;
};

/// A request that has ended.
struct Exchange {
  std::string_view peer;
  const Request& request;
  /// 499 if the client disconnected before the response.
  unsigned status;
  uint64_t body_bytes;
  std::chrono::duration<double> duration;
  std::string_view cause;
};

/// To be called once, from any thread.
using Respond = std::function<void(Response)>;

/// The interface between the HTTP server and the handlers. Its functions run on I/O threads, so they must not block or
/// throw.
class Service {
 public:
  virtual ~Service() = default;

  virtual Admission admit(const Request& request) = 0;
  /// `gone` is set if the client disconnects before the response, or if its upload fails.
  virtual void handle(std::shared_ptr<const Request> request, std::stop_token gone, Respond respond) = 0;
  virtual void record(const Exchange& exchange) = 0;
};

struct Limits {
  unsigned connections = 1000;
  uint64_t upload_bytes = uint64_t{256} << 30;
  /// For receiving the headers, and for each 64 KiB of a body in either direction. Processing time is not limited.
  std::chrono::seconds timeout{30};
};

}  // namespace pixstat::http
