#pragma once

#include <utility>  // Before Asio 1.81, which uses std::exchange without it.
// clang-format off
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
// clang-format on

#include "server/http/service.hpp"

namespace pixstat::http {

/// Each I/O thread has a context of its own, so a connection needs neither a strand nor a lock.
using Socket = boost::asio::ip::tcp::socket::rebind_executor<boost::asio::io_context::executor_type>::other;

/// Serves requests until the connection closes, and keeps `slot` until then. If `slot` is null, it responds with 503.
void serve_connection(Socket socket, Service& service, const Limits& limits, std::shared_ptr<void> slot);

}  // namespace pixstat::http
