#include "client/server_client.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "client/front_end.hpp"
#include "client/terminal.hpp"
#include "core/base/text.hpp"
#include "core/document/json_fields.hpp"
#include "core/fs/url.hpp"
#include "core/manifest/writing.hpp"
#include "core/options/advice_json.hpp"
#include "server/http/url.hpp"

namespace pixstat::inline client {

Json parse_response(std::string_view body) {
  return parse_json(body, "the server's response", Failure::data);
}

ServerClient::ServerClient(const std::string& url) : token_(token_from_environment("PIXSTAT_TOKEN")) {
  if (token_.empty()) token_ = token_from_environment("PIXSTAT_READ_TOKEN");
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

HttpResponse ServerClient::ask(HttpRequest request) try {
  if (!request.body.empty()) request.headers.emplace_back("Content-Type: application/json");
  HttpResponse response = send(std::move(request));
  if (response.status / 100 != 2) fail(response);
  return response;
} catch (const HttpError& error) {
  fail(error);
}

void ServerClient::download_manifest(const std::string& job, const std::string& path,
                                     const std::function<HttpResponse(HttpRequest)>& send) const {
  const std::string_view format = manifest_format_names.at(static_cast<size_t>(manifest_format_of(path)));
  stream_output(path, [&](const TakeText& take) {
    const HttpResponse response =
        send({.url = fmt::format("{}/manifest?format={}", job, format),
              .download = [&](const HttpResponse& /*head*/, Bytes bytes) { take(as_text(bytes)); }});
    if (response.status != 200) fail(response);
  });
}

void ServerClient::fail(const HttpResponse& refusal) const {
  if (refusal.status / 100 == 3) {
    throw Error(
        Failure::data,
        fmt::format("{} responded with status {}; pixstat follows no redirect, so give the URL that it redirects to",
                    base_, refusal.status));
  }
  if (refusal.header("content-type") != "application/problem+json") {
    throw Error(Failure::data, fmt::format("{} responded with status {}, and does not look like a pixstat server",
                                           base_, refusal.status));
  }
  const Json problem = parse_response(refusal.body);
  for (const Json& warning : problem.value("warnings", Json::array())) front_end().warn(read_warning(warning));
  throw Error(refusal.status == 400 ? Failure::usage : Failure::data, problem.value("detail", "the server refused"),
              read_advice(problem));
}

void ServerClient::fail(const HttpError& error) const {
  throw Error(Failure::data,
              fmt::format("no response from {}: {}; is pixstat serve running there?", base_, error.what()));
}

}  // namespace pixstat::inline client
