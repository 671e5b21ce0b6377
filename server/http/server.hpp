#pragma once

#include <memory>

#include "server/http/service.hpp"
#include "server/http/url.hpp"

namespace pixstat::http {

/// Sockets, deadlines and size limits. It knows nothing of what is served.
class Server {
 public:
  /// Starts listening, and handles SIGINT and SIGTERM. Throws Error.
  Server(const Url& address, const Limits& limits, unsigned threads);
  /// Every Respond and upload from this server must be destroyed first.
  ~Server();

  /// With the port that was chosen, if 0 was asked for.
  Url address() const;

  /// Serves until SIGINT or SIGTERM, and returns the signal. `on_shutdown` runs when the server has stopped accepting
  /// connections but still sends responses.
  int run(Service& service, const std::function<void(int signal)>& on_shutdown);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace pixstat::http
