#pragma once

#include <memory>

#include "server/http/service.hpp"
#include "server/http/url.hpp"

namespace pixstat::http {

/// Sockets, deadlines and size limits. It knows nothing of what is served.
class Server {
 public:
  /// Listens at once, and from then on takes SIGINT and SIGTERM. Throws Error.
  Server(const Url& address, const Limits& limits, unsigned threads);
  /// By now, nobody may hold a Respond or an upload that it gave out.
  ~Server();

  /// With the port that was chosen, if 0 was asked for.
  Url address() const;

  /// Serves until one of those signals comes, and returns it. `wind_down` runs in between, when no connection is taken
  /// any more but answers still go out.
  int run(Service& service, const std::function<void(int signal)>& wind_down);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace pixstat::http
