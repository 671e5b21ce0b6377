// Take care with g++ 12: a capturing lambda or an aggregate made inside a co_await expression is destroyed twice.
#include "server/http/connection.hpp"

#include <boost/asio/as_tuple.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/dispatch.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/buffer_body.hpp>
#include <boost/beast/http/read.hpp>
#include <fmt/format.h>
#include <poll.h>

#include "core/base/text.hpp"
#include "core/fs/pipe.hpp"
#include "server/http/url.hpp"

namespace pixstat::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using Executor = Socket::executor_type;
template <class T = void>
using Task = asio::awaitable<T, Executor>;
using Clock = std::chrono::steady_clock;
using Timer = asio::steady_timer::rebind_executor<Executor>::other;
using Parser = beast::http::request_parser<beast::http::buffer_body>;
using namespace std::chrono_literals;

constexpr uint32_t max_header_bytes = 16 << 10;
constexpr size_t piece_bytes = 64 << 10;
/// Enough of a body to detect its type.
constexpr size_t start_bytes = 512;
constexpr auto disconnect_poll_interval = 100ms;
constexpr auto linger_time = 3s;
constexpr unsigned client_closed_request = 499;
constexpr asio::use_awaitable_t<Executor> or_throw;
constexpr auto with_error = asio::as_tuple(or_throw);

/// Rejects a request that has not been read completely, and closes the connection.
struct Refusal {
  Response response;
};

/// Shared with the handler, but accessed only on the connection's thread.
struct Pending {
  explicit Pending(const Executor& executor) : wake(executor) {}

  Timer wake;
  std::optional<Response> response;
  std::stop_source gone;
  /// Set while an upload is being read from it.
  Socket* reading = nullptr;
};

Refusal too_large(std::string_view what, uint64_t limit) {
  return {problem(413, fmt::format("{} may have at most {}", what, count_of(limit, "byte")))};
}

/// A socket error ends the connection with an exception, which affects nothing else.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Socket socket, Service& service, const Limits& limits, std::shared_ptr<void> slot)
      : socket_(std::move(socket)), service_(service), limits_(limits), slot_(std::move(slot)) {}

  static Task<> serve(std::shared_ptr<Connection> self) {
    self->peer_ = self->socket_.remote_endpoint().address().to_string();
    self->socket_.set_option(asio::ip::tcp::no_delay(true));
    self->watch_deadline();
    do {
      co_await self->exchange();
    } while (self->keep_alive_);
    co_await self->close();
  }

 private:
  /// One coarse timer for the whole connection is cheaper than one for each read and write.
  void watch_deadline() {
    if (Clock::now() > deadline_) socket_.cancel();
    watchdog_.expires_after(500ms);
    watchdog_.async_wait([weak = weak_from_this()](beast::error_code /*error*/) {
      if (const auto self = weak.lock()) self->watch_deadline();
    });
  }

  void renew_deadline() { deadline_ = Clock::now() + limits_.timeout; }

  Task<> exchange() {
    parser_.emplace();
    request_ = std::make_shared<Request>();
    pending_.reset();
    received_bytes_ = sent_bytes_ = 0;
    Response response{client_closed_request};
    bool can_reuse = true;
    try {
      response = co_await answer();
    } catch (Refusal& refusal) {
      response = std::move(refusal.response);
      can_reuse = false;
    } catch (const boost::system::system_error&) {
      if (request_->method.empty()) throw;
    }
    if (pending_) pending_->gone.request_stop();
    keep_alive_ = can_reuse && parser_->is_done() && parser_->get().version() == 11 && parser_->keep_alive();
    try {
      if (response.status != client_closed_request) co_await write(response);
    } catch (const boost::system::system_error&) {
      keep_alive_ = false;
    }
    keep_alive_ = keep_alive_ && response.status != client_closed_request;
    service_.record({peer_, *request_, response.status, sent_bytes_, Clock::now() - start_, response.cause});
  }

  /// Throws if a read failed.
  void check(beast::error_code error) const {
    using enum beast::http::error;
    if (!error || error == need_buffer) return;
    if (error == header_limit) {
      throw Refusal{problem(431, fmt::format("headers may have at most {}", count_of(max_header_bytes, "byte")))};
    }
    if (error == asio::error::operation_aborted && parser_->got_some()) {
      throw Refusal{problem(
          408, fmt::format("headers, and each 64 KiB of a body, must arrive within {} s", limits_.timeout.count()))};
    }
    if (error.category() == make_error_code(bad_method).category() && error != end_of_stream &&
        error != partial_message) {
      throw Refusal{problem(400, "the request is not valid HTTP: " + error.message())};
    }
    throw boost::system::system_error(error);
  }

  void take_head() {
    const auto& message = parser_->get();
    request_->method = message.method() == beast::http::verb::head ? "GET" : std::string(message.method_string());
    std::optional<Url> target = parse_url(message.target());
    if (!target) throw Refusal{problem(400, "the URL is malformed; write % as %25")};
    request_->path = std::move(target->path);
    request_->query = std::move(target->query);
    for (const auto& field : message) request_->headers.emplace_back(lower_case(field.name_string()), field.value());
    if (message.version() == 11 && message.count(beast::http::field::host) != 1) {
      throw Refusal{problem(400, "an HTTP/1.1 request must have exactly one Host header")};
    }
    if (!parser_->chunked() && !request_->header("transfer-encoding").empty()) {
      throw Refusal{problem(501, "the only supported transfer encoding is chunked")};
    }
  }

  Task<Response> answer() {
    start_ = Clock::now();
    if (!slot_) throw Refusal{problem(503, "the server has too many connections", {{"Retry-After", "1"}})};
    parser_->header_limit(max_header_bytes);
    parser_->body_limit(std::numeric_limits<uint64_t>::max());
    renew_deadline();
    const auto header = co_await beast::http::async_read_header(socket_, buffer_, *parser_, with_error);
    start_ = Clock::now();
    check(std::get<0>(header));
    take_head();
    Admission admission = service_.admit(*request_);
    if (admission.refusal) co_return std::move(*admission.refusal);

    pending_ = std::make_shared<Pending>(socket_.get_executor());
    if (!parser_->is_done()) co_await read_body(admission);
    service_.handle(request_, pending_->gone.get_token(), responder());
    if (request_->upload) co_await pass_upload();
    while (!pending_->response) co_await wait(disconnect_poll_interval);
    co_return std::move(*pending_->response);
  }

  Respond responder() const {
    return [pending = pending_](Response response) {
      asio::dispatch(pending->wake.get_executor(), [pending, response = std::move(response)]() mutable {
        pending->response = std::move(response);
        pending->wake.cancel();
        beast::error_code ignored;
        if (pending->reading != nullptr) pending->reading->cancel(ignored);
      });
    };
  }

  void check_size(std::string_view what, uint64_t limit) const {
    if (std::max(received_bytes_, parser_->content_length().value_or(0)) > limit) throw too_large(what, limit);
  }

  /// Reads the whole body, or only its start if it is an upload.
  Task<> read_body(const Admission& admission) {
    const bool may_upload = admission.is_upload != nullptr;
    may_upload ? check_size("an upload", limits_.upload_bytes) : check_size("this body", admission.max_body_bytes);
    if (beast::iequals(request_->header("expect"), "100-continue")) co_await send("HTTP/1.1 100 Continue\r\n\r\n");
    buffer_.reserve(piece_bytes);  // Beast reads at most the buffer's capacity at once.
    Buffer piece = co_await read_piece(start_bytes);
    if (may_upload && admission.is_upload(as_text(piece.bytes()))) {
      check_size("an upload", limits_.upload_bytes);
      request_->upload = std::make_shared<Pipe>(
          [pending = pending_] { asio::post(pending->wake.get_executor(), [pending] { pending->wake.cancel(); }); });
      request_->upload->write(std::move(piece));
      co_return;
    }
    for (;; piece = co_await read_piece(piece_bytes)) {
      check_size("this body", admission.max_body_bytes);
      request_->body += as_text(piece.bytes());
      if (parser_->is_done()) break;
    }
  }

  Task<Buffer> read_piece(size_t size) {
    Buffer piece(size);
    auto& body = parser_->get().body();
    body.data = piece.data();
    body.size = size;
    renew_deadline();
    pending_->reading = &socket_;
    const auto read = co_await beast::http::async_read(socket_, buffer_, *parser_, with_error);
    pending_->reading = nullptr;
    if (!pending_->response) check(std::get<0>(read));
    piece.resize(size - body.size);
    received_bytes_ += piece.size();
    co_return piece;
  }

  /// Nothing is read while the pipe is full, so TCP flow control slows the client down.
  Task<> pass_upload() {
    Pipe& pipe = *request_->upload;
    while (!parser_->is_done() && !pending_->response) {
      if (pipe.is_full()) {
        co_await wait(disconnect_poll_interval);
        continue;
      }
      Buffer piece = co_await read_piece(piece_bytes);
      check_size("an upload", limits_.upload_bytes);
      pipe.write(std::move(piece));
    }
    if (parser_->is_done()) pipe.close();
  }

  /// Waits for an event, at most for `duration`. Throws if the client has disconnected.
  Task<> wait(Clock::duration duration) {
    deadline_ = Clock::time_point::max();
    pending_->wake.expires_after(duration);
    const auto woken = co_await pending_->wake.async_wait(with_error);
    pollfd peer{socket_.native_handle(), POLLRDHUP};  // A read would not see the disconnect behind unread data.
    if (!std::get<0>(woken) && ::poll(&peer, 1, 0) > 0) throw boost::system::system_error(asio::error::eof);
  }

  Task<> send(std::string_view bytes) {
    for (size_t at = 0; at < bytes.size(); at += piece_bytes) {
      renew_deadline();
      co_await asio::async_write(socket_, asio::buffer(bytes.substr(at, piece_bytes)), or_throw);
    }
  }

  Task<> write(const Response& response) {
    const bool has_body = parser_->get().method() != beast::http::verb::head;
    const std::string_view body = has_body ? std::string_view(response.body) : "";
    const std::string start = head_of(response, keep_alive_).append(body.substr(0, piece_bytes));
    co_await send(start);
    if (body.size() > piece_bytes) co_await send(body.substr(piece_bytes));
    sent_bytes_ = body.size();
    if (has_body && response.more) co_await write_stream(response);
  }

  Task<> write_stream(const Response& response) {
    for (std::optional<std::string> text = response.more(); text; text = response.more()) {
      if (text->empty()) {
        // Poll more slowly as the stream gets older, so the delay stays a small part of the total time.
        co_await wait(std::clamp<Clock::duration>((Clock::now() - start_) / 100, 2ms, disconnect_poll_interval));
        continue;
      }
      sent_bytes_ += text->size();
      if (keep_alive_) text = fmt::format("{:x}\r\n{}\r\n", text->size(), *text);
      co_await send(*text);
    }
    if (keep_alive_) co_await send("0\r\n\r\n");
  }

  /// Closing with data unread would reset the connection, and the client might never see why it was refused.
  Task<> close() {
    socket_.shutdown(Socket::shutdown_send);
    deadline_ = Clock::now() + (slot_ ? linger_time : 0s);
    buffer_.clear();
    do {
      co_await socket_.async_read_some(buffer_.prepare(piece_bytes), or_throw);
    } while (Clock::now() < deadline_ + 500ms);
  }

  Socket socket_;
  Service& service_;
  const Limits& limits_;
  std::shared_ptr<void> slot_;
  std::string peer_;
  Timer watchdog_{socket_.get_executor()};
  Clock::time_point deadline_ = Clock::time_point::max();
  /// Limited, because Beast does not limit the size of a chunk header.
  beast::flat_buffer buffer_{2 * piece_bytes};
  bool keep_alive_ = false;

  // The current request.
  std::optional<Parser> parser_;
  std::shared_ptr<Request> request_;
  std::shared_ptr<Pending> pending_;
  Clock::time_point start_;
  uint64_t received_bytes_ = 0;
  uint64_t sent_bytes_ = 0;
};

}  // namespace

void serve_connection(Socket socket, Service& service, const Limits& limits, std::shared_ptr<void> slot) {
  const Executor executor = socket.get_executor();
  auto connection = std::make_shared<Connection>(std::move(socket), service, limits, std::move(slot));
  asio::co_spawn(executor, Connection::serve(std::move(connection)), asio::detached);
}

}  // namespace pixstat::http
