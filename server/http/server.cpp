// Take care with g++ 12: a capturing lambda or an aggregate made inside a co_await expression is destroyed twice.
#include "server/http/server.hpp"

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/core/tcp_stream.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <fmt/core.h>

#include <thread>
#include <utility>  // Before Asio 1.81, which uses std::exchange without it.

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace pixstat::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using asio::awaitable;
using asio::ip::tcp;
using Parser = beast::http::request_parser<beast::http::string_body>;
using namespace std::chrono_literals;

constexpr uint32_t most_header_bytes = 16 << 10;
constexpr uint64_t most_body_bytes = 1 << 20;
/// For a request to arrive, and for a response to be taken. A scan between them has no limit.
constexpr auto transfer_timeout = 30s;
constexpr auto with_error = asio::as_tuple(asio::use_awaitable);

std::optional<Response> refusal_for(beast::error_code error) {
  using enum beast::http::error;
  if (error == header_limit)
    return problem(431, fmt::format("headers may have {}", count_of(most_header_bytes, "byte")));
  if (error == body_limit) return problem(413, fmt::format("a body may have {}", count_of(most_body_bytes, "byte")));
  const bool is_malformed =
      error.category() == make_error_code(bad_method).category() && error != end_of_stream && error != partial_message;
  return is_malformed ? std::optional(problem(400, "the request is no valid HTTP: " + error.message())) : std::nullopt;
}

/// Shared with whoever works on the answer, and touched only on the connection's strand.
struct Pending {
  explicit Pending(const asio::any_io_executor& strand) : wake(strand, asio::steady_timer::time_point::max()) {}

  asio::steady_timer wake;
  std::optional<Response> response;
  std::stop_source gone;
  char peeked = 0;
};

class Connection {
 public:
  Connection(tcp::socket socket, const Handler& handler) : stream_(std::move(socket)), handler_(handler) {}

  awaitable<void> serve() {
    for (bool keep_alive = true; keep_alive;) {
      Parser parser;
      const beast::error_code error = co_await read(parser);
      std::optional<Response> response = error ? refusal_for(error) : std::nullopt;
      if (!error) response = co_await answer(parser.get());
      if (!response) co_return;
      keep_alive = !error && parser.get().keep_alive();
      co_await write(std::move(*response), parser.get(), keep_alive);
    }
    co_await close();
  }

 private:
  awaitable<beast::error_code> read(Parser& parser) {
    parser.header_limit(most_header_bytes);
    parser.body_limit(most_body_bytes);
    stream_.expires_after(transfer_timeout);
    const auto header = co_await beast::http::async_read_header(stream_, buffer_, parser, with_error);
    if (std::get<0>(header) || parser.is_done()) co_return std::get<0>(header);
    if (beast::iequals(parser.get()[beast::http::field::expect], "100-continue")) {
      static constexpr std::string_view go_on = "HTTP/1.1 100 Continue\r\n\r\n";
      co_await asio::async_write(stream_, asio::buffer(go_on), asio::use_awaitable);
    }
    const auto body = co_await beast::http::async_read(stream_, buffer_, parser, with_error);
    co_return std::get<0>(body);
  }

  awaitable<Response> answer(Parser::value_type& message) {
    std::optional<Url> target = parse_url(message.target());
    if (!target) co_return problem(400, "the URL is malformed; write % as %25");
    Request request{message.method() == beast::http::verb::head ? "GET" : std::string(message.method_string()),
                    std::move(target->path),
                    std::move(target->query),
                    {},
                    std::move(message.body())};
    for (const auto& field : message) request.headers.emplace_back(lower_case(field.name_string()), field.value());

    const auto pending = std::make_shared<Pending>(stream_.get_executor());
    const Respond respond = [pending](Response response) {
      asio::post(pending->wake.get_executor(), [pending, response = std::move(response)]() mutable {
        pending->response = std::move(response);
        pending->wake.cancel();
      });
    };
    handler_(request, pending->gone.get_token(), respond);
    stream_.socket().async_receive(asio::buffer(&pending->peeked, 1), tcp::socket::message_peek,
                                   [pending](beast::error_code error, size_t /*bytes*/) {
                                     if (error && !pending->response) pending->gone.request_stop();
                                   });
    while (!pending->response) co_await pending->wake.async_wait(with_error);
    stream_.socket().cancel();
    co_return std::move(*pending->response);
  }

  awaitable<void> write(Response response, const Parser::value_type& request, bool keep_alive) {
    beast::http::response<beast::http::string_body> message(beast::http::int_to_status(response.status),
                                                            request.version(), std::move(response.body));
    message.set(beast::http::field::content_type, response.content_type);
    message.set("X-Content-Type-Options", "nosniff");
    for (const auto& [name, value] : response.headers) message.insert(name, value);
    message.keep_alive(keep_alive);
    message.prepare_payload();
    if (request.method() == beast::http::verb::head) message.body().clear();
    stream_.expires_after(transfer_timeout);
    co_await beast::http::async_write(stream_, message, asio::use_awaitable);
  }

  /// Closing with data unread would reset the connection, and the client might never see why it was refused.
  awaitable<void> close() {
    stream_.socket().shutdown(tcp::socket::shutdown_send);
    stream_.expires_after(2s);
    buffer_.clear();
    for (beast::error_code error; !error;) {
      const auto ignored = co_await stream_.async_read_some(buffer_.prepare(64 << 10), with_error);
      error = std::get<0>(ignored);
    }
  }

  beast::tcp_stream stream_;
  beast::flat_buffer buffer_;
  const Handler& handler_;
};

/// A failure of the socket ends it by an exception, which ends nothing else.
awaitable<void> serve_connection(tcp::socket socket, const Handler& handler) {
  socket.set_option(tcp::no_delay(true));
  Connection connection(std::move(socket), handler);
  co_await connection.serve();
}

awaitable<void> accept_connections(asio::io_context& io, tcp::acceptor& acceptor, const Handler& handler) {
  for (asio::steady_timer pause(io);;) {
    tcp::socket socket(asio::make_strand(io));
    const auto accepted = co_await acceptor.async_accept(socket, with_error);
    if (std::get<0>(accepted)) {  // Most likely out of descriptors, until a connection ends.
      pause.expires_after(50ms);
      co_await pause.async_wait(asio::use_awaitable);
      continue;
    }
    const auto strand = socket.get_executor();
    asio::co_spawn(strand, serve_connection(std::move(socket), handler), asio::detached);
  }
}

}  // namespace

struct Server::State {
  asio::io_context io;
  asio::signal_set signals{io, SIGINT, SIGTERM};
  tcp::acceptor acceptor{io};
};

Server::Server(const Url& address) : state_(std::make_unique<State>()) {
  try {
    const auto found = tcp::resolver(state_->io).resolve(address.host, address.port, tcp::resolver::passive);
    state_->acceptor = tcp::acceptor(state_->io, found.begin()->endpoint());
  } catch (const boost::system::system_error& error) {
    throw Error(Failure::data, fmt::format("cannot listen on {}: {}; choose another address with --listen",
                                           printable(address.authority()), error.code().message()));
  }
}

Server::~Server() = default;

Url Server::address() const {
  const tcp::endpoint endpoint = state_->acceptor.local_endpoint();
  return {"http", endpoint.address().to_string(), std::to_string(endpoint.port())};
}

int Server::run(const Handler& handler, unsigned threads) {
  asio::io_context& io = state_->io;
  int received = 0;
  state_->signals.async_wait([&](beast::error_code /*error*/, int signal) {
    received = signal;
    io.stop();
  });
  asio::co_spawn(io, accept_connections(io, state_->acceptor, handler), asio::detached);
  std::vector<std::jthread> others;
  for (unsigned i = 1; i < threads; ++i) others.emplace_back([&io] { io.run(); });
  io.run();
  others.clear();
  return received;
}

}  // namespace pixstat::http
