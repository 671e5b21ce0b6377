#include "client/remote.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "client/terminal.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "server/http/fetch.hpp"

namespace pixstat {

std::string scan_on_server(const std::string& server, const std::vector<std::string>& sources, const Options& options) {
  auto url = http::parse_url(server.find("://") == std::string::npos ? "http://" + server : server);
  if (!url || url->scheme != "http" || url->host.empty() || url->path.find(' ') != std::string::npos ||
      printable(url->path) != url->path) {
    throw Error(Failure::usage, fmt::format("--server takes http://HOST:PORT, not '{}'", printable(server)));
  }
  url->path = join_path(url->path.empty() ? "/" : url->path, "v1/stats");
  http::Fields headers{{"Content-Type", "application/json"}};
  if (const std::string token = token_from_environment(); !token.empty())
    headers.emplace_back("Authorization", "Bearer " + token);

  const Json body{{"sources", sources}, {"options", options_to_json(options, OptionScope::request)}};
  http::Response response = http::post(*url, headers, json_text(body));
  if (response.status == 200) return std::move(response.body);
  if (response.content_type != "application/problem+json") {
    throw Error(Failure::data, fmt::format("{} answered with status {}, and not as pixstat would", printable(server),
                                           response.status));
  }
  throw Error(response.status == 400 ? Failure::usage : Failure::data,
              parse_json(response.body, "the server's answer", Failure::data).value("detail", "the server refused"));
}

}  // namespace pixstat
