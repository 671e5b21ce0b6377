#include "server/http/server.hpp"

// clang-format off
#include "server/http/connection.hpp"
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/signal_set.hpp>
// clang-format on
#include <fmt/format.h>

#include <deque>
#include <thread>

#include "core/base/file.hpp"
#include "core/base/text.hpp"

namespace pixstat::http {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using namespace std::chrono_literals;

/// A handler that cannot allocate costs its own connection.
void keep_running(asio::io_context& io) {
  while (!io.stopped()) {
    try {
      io.run();
    } catch (const std::bad_alloc&) {
      std::this_thread::sleep_for(10ms);
    }
  }
}

}  // namespace

/// The calling thread only accepts connections, and distributes them to the I/O threads.
class Server::State {
 public:
  State(const Url& address, const Limits& limits, unsigned threads) : limits_(limits) {
    const auto found = tcp::resolver(front_).resolve(address.host, address.port, tcp::resolver::passive);
    acceptor_ = tcp::acceptor(front_, found.begin()->endpoint());
    for (unsigned i = 0; i < threads; ++i) workers_.emplace_back(1);
  }

  tcp::endpoint endpoint() const { return acceptor_.local_endpoint(); }

  int run(Service& service, const std::function<void(int)>& on_shutdown) {
    std::vector<std::jthread> threads;
    for (asio::io_context& io : workers_)
      threads.emplace_back([&io, work = asio::make_work_guard(io)] { keep_running(io); });
    int received = 0;
    signals_.async_wait([&](error_code /*error*/, int signal) {
      received = signal;
      acceptor_.close();
    });
    accept(service);
    keep_running(front_);
    on_shutdown(received);
    if (slots_.use_count() > 1) std::this_thread::sleep_for(100ms);  // Let the last responses be written.
    for (asio::io_context& io : workers_) io.stop();
    return received;
  }

 private:
  void accept(Service& service) {
    acceptor_.async_accept(workers_[accepted_++ % workers_.size()], [&](error_code error, Socket socket) {
      if (!acceptor_.is_open()) return;
      if (error) std::this_thread::sleep_for(50ms);  // Probably out of file descriptors until a connection closes.
      accept(service);                               // First, since serving may throw.
      const bool has_room = slots_.use_count() <= limits_.connections;
      if (!error) serve_connection(std::move(socket), service, limits_, has_room ? slots_ : nullptr);
    });
  }

  Limits limits_;
  /// Each connection keeps a copy, so use_count() counts the connections.
  std::shared_ptr<void> slots_ = std::make_shared<char>();
  std::deque<asio::io_context> workers_;
  size_t accepted_ = 0;
  asio::io_context front_;
  asio::signal_set signals_{front_, SIGINT, SIGTERM};
  tcp::acceptor acceptor_{front_};
};

Server::Server(const Url& address, const Limits& limits, unsigned threads) {
  allow_all_descriptors();  // With the usual limit of 1,024, connections could leave none for scans.
  try {
    state_ = std::make_unique<State>(address, limits, threads);
  } catch (const boost::system::system_error& error) {
    throw Error(Failure::data, fmt::format("cannot listen on {}: {}; choose another address with --listen",
                                           printable(address.authority()), error.code().message()));
  }
}

Server::~Server() = default;

Url Server::address() const {
  const tcp::endpoint endpoint = state_->endpoint();
  return {"http", endpoint.address().to_string(), std::to_string(endpoint.port())};
}

int Server::run(Service& service, const std::function<void(int)>& on_shutdown) {
  return state_->run(service, on_shutdown);
}

}  // namespace pixstat::http
