#include "client/server_client.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "client/terminal.hpp"
#include "core/base/json.hpp"
#include "core/base/text.hpp"
#include "server/http/url.hpp"

namespace pixstat::inline client {

ServerClient::ServerClient(const std::string& url) : token_(token_from_environment()) {
  const auto parsed = http::parse_url(url.find("://") == std::string::npos ? "http://" + url : url);
  if (!parsed || (parsed->scheme != "http" && parsed->scheme != "https") || parsed->host.empty()) {
    throw Error(Failure::usage, fmt::format("--server takes http://HOST:PORT, not '{}'", printable(url)));
  }
  base_ = fmt::format("{}://{}{}", parsed->scheme, parsed->authority(),
                      percent_encoded(parsed->path, /*keep_slashes=*/true));
  if (base_.ends_with('/')) base_.pop_back();
}

HttpResponse ServerClient::send(HttpRequest request) {
  request.url = base_ + '/' + request.url;
  request.ignores_proxies = true;
  if (!token_.empty()) request.headers.push_back("Authorization: Bearer " + token_);
  return http_.send(request);
}

std::string ServerClient::ask(HttpRequest request) try {
  HttpResponse response = send(std::move(request));
  if (response.status / 100 != 2) fail(response);
  return std::move(response.body);
} catch (const HttpError& error) {
  fail(error);
}

void ServerClient::fail(const HttpResponse& refusal) const {
  if (refusal.header("content-type") != "application/problem+json") {
    throw Error(Failure::data, fmt::format("{} responded with status {}, and does not look like a pixstat server",
                                           base_, refusal.status));
  }
  throw Error(refusal.status == 400 ? Failure::usage : Failure::data,
              parse_json(refusal.body, "the server's response", Failure::data).value("detail", "the server refused"));
}

void ServerClient::fail(const HttpError& error) const {
  throw Error(Failure::data,
              fmt::format("no response from {}: {}; is pixstat serve running there?", base_, error.what()));
}

}  // namespace pixstat::inline client
