#include "server/http/fetch.hpp"

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <fmt/core.h>

#include <utility>  // Before Asio 1.81, which uses std::exchange without it.

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace pixstat::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using asio::ip::tcp;

constexpr std::chrono::seconds connect_timeout(10);
constexpr uint64_t most_response_bytes = 256 << 20;

tcp::socket connect(asio::io_context& io, const Url& url) {
  tcp::socket socket(io);
  boost::system::error_code result = asio::error::timed_out;
  asio::async_connect(socket, tcp::resolver(io).resolve(url.host, url.port.empty() ? "80" : url.port),
                      [&](boost::system::error_code error, const tcp::endpoint& /*endpoint*/) { result = error; });
  io.run_for(connect_timeout);
  if (result) throw boost::system::system_error(result);
  socket.set_option(tcp::socket::keep_alive(true));  // A scan is silent for long, and so is a machine that died.
  return socket;
}

}  // namespace

Response post(const Url& url, const Fields& headers, std::string body) try {
  asio::io_context io;
  tcp::socket socket = connect(io, url);
  beast::http::request<beast::http::string_body> request(beast::http::verb::post, url.path, 11, std::move(body));
  request.set(beast::http::field::host, url.authority());
  for (const auto& [name, value] : headers) request.set(name, value);
  request.prepare_payload();
  beast::http::write(socket, request);

  beast::flat_buffer buffer;
  beast::http::response_parser<beast::http::string_body> parser;
  parser.body_limit(most_response_bytes);
  beast::http::read(socket, buffer, parser);
  auto& response = parser.get();
  return {response.result_int(), std::string(response[beast::http::field::content_type]), std::move(response.body())};
} catch (const boost::system::system_error& error) {
  throw Error(Failure::data, fmt::format("no answer from http://{}: {}; is pixstat serve running there?",
                                         printable(url.authority()), error.code().message()));
}

}  // namespace pixstat::http
