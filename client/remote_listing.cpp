#include "client/remote.hpp"
#include "client/server_client.hpp"
#include "server/api/stats_request.hpp"

namespace pixstat::inline client {

std::string list_on_server(const std::string& url, const ScanRequest& request) {
  // It may wait in the server's queue. Ctrl-C closes the connection, which cancels it.
  return ServerClient(url)
      .ask({.method = "POST", .url = "v1/listing", .body = write_json_request(request), .idle_timeout = {}})
      .body;
}

}  // namespace pixstat::inline client
