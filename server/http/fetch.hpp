#pragma once

#include "server/http/message.hpp"
#include "server/http/url.hpp"

namespace pixstat::http {

/// Posts to a server, and waits for as long as it works. Throws Error.
Response post(const Url& url, const Fields& headers, std::string body);

}  // namespace pixstat::http
