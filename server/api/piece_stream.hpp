#pragma once

#include <functional>
#include <optional>
#include <string>

namespace boost::asio {
class thread_pool;
}

namespace pixstat::inline api {

/// Gives the piece of this number, from 0 on, or none past the last.
using ReadPiece = std::function<std::optional<std::string>(int64_t number)>;

/// A response's `more`, for a body that lies on disk. An I/O thread may not wait for that, so each piece is read on
/// the pool while the one before it is sent. If `read` throws, the response breaks off.
std::function<std::optional<std::string>()> piece_stream(boost::asio::thread_pool& pool, ReadPiece read);

}  // namespace pixstat::inline api
