#pragma once

#include <string>

#include "core/fs/byte_source.hpp"
#include "core/image/pixels.hpp"

namespace pixstat {

/// Decodes like any decoder, or throws BadImage or NoImage. The image must be gray, RGB or bands, without levels or a
/// palette. Only one thread at a time may use the source and the sink. The same request must give the same calls to the
/// sink, since a second helper takes over where one that died left off.
using HelperHandler = void (*)(const std::string& request, const ByteSource& source, PixelSink& sink);

/// The main function of a helper program. It serves `decode_in_helper`, and exits when pixstat closes the socket.
[[noreturn]] void serve(HelperHandler handler);

/// The same for `ask_helper`.
using QueryHandler = std::string (*)(const std::string& request, const ByteSource& source);
[[noreturn]] void serve(QueryHandler handler);

/// The same for both.
[[noreturn]] void serve(HelperHandler decode, QueryHandler query);

}  // namespace pixstat
