#pragma once

#include <memory>

#include "server/http/message.hpp"
#include "server/http/url.hpp"

namespace pixstat::http {

/// Sockets, deadlines and size limits. It knows nothing of what is served.
class Server {
 public:
  /// Listens at once, and from then on takes SIGINT and SIGTERM. Throws Error.
  explicit Server(const Url& address);
  /// By now, nobody may hold a Respond that it gave out.
  ~Server();

  /// With the port that was chosen, if 0 was asked for.
  Url address() const;

  /// Serves on `threads` I/O threads, this one among them, until one of those signals comes. Returns the signal.
  int run(const Handler& handler, unsigned threads);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace pixstat::http
