#pragma once

#include <atomic>
#include <chrono>
#include <stop_token>

#include "server/http/message.hpp"

namespace pixstat::http {

/// What becomes of a request whose headers have been read.
struct Admission {
  /// The body is then not read, nor asked for.
  std::optional<Response> refusal;
  uint64_t max_body_bytes = uint64_t{1} << 20;
  /// Says, of a body's start, whether it is to be streamed as an upload. Null if none can be.
  bool (*is_upload)(std::string_view start) = nullptr;
};

/// A request that has ended.
struct Exchange {
  std::string_view peer;
  const Request& request;
  /// 499 if the client left before it had an answer.
  unsigned status;
  uint64_t body_bytes;
  std::chrono::duration<double> duration;
};

/// To be called once, from any thread.
using Respond = std::function<void(Response)>;

/// What a server serves. Its functions run on the I/O threads, so they must neither block nor throw.
class Service {
 public:
  virtual ~Service() = default;

  virtual Admission admit(const Request& request) = 0;
  /// `gone` is set if the client leaves before it has its answer, or its upload fails.
  virtual void handle(std::shared_ptr<const Request> request, std::stop_token gone, Respond respond) = 0;
  virtual void record(const Exchange& exchange) = 0;
};

struct Limits {
  unsigned connections = 1000;
  uint64_t upload_bytes = uint64_t{256} << 30;
  /// For a request's headers to arrive, and for each 64 KiB of a body to move either way. Work between has no limit.
  std::chrono::seconds timeout{30};
};

}  // namespace pixstat::http
