#include "server/http/message.hpp"

#include <boost/beast/http/status.hpp>
#include <fmt/chrono.h>
#include <nlohmann/json.hpp>

#include "core/options/advice_json.hpp"

namespace pixstat::http {
namespace {

std::string reason_for(unsigned status) {
  return boost::beast::http::obsolete_reason(boost::beast::http::int_to_status(status));
}

}  // namespace

std::string_view Request::header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (key == name) return value;
  }
  return {};
}

Response problem(unsigned status, std::string_view detail, Fields headers, const std::vector<Advice>& advice) {
  Json body{{"type", "about:blank"}, {"title", reason_for(status)}, {"status", status}, {"detail", detail}};
  write_advice(advice, body);
  return {status, "application/problem+json", json_text(body), std::move(headers)};
}

std::string head_of(const Response& response, bool keep_alive) {
  std::string head = fmt::format("HTTP/1.1 {} {}\r\n", response.status, reason_for(response.status));
  const auto add = [&](std::string_view name, std::string_view value) {
    head.append(name).append(": ").append(value.substr(0, value.find_first_of("\r\n"))).append("\r\n");
  };
  add("Date", fmt::format("{:%a, %d %b %Y %T} GMT", fmt::gmtime(std::time(nullptr))));
  if (response.status != 204 && response.status != 304) {
    add("Content-Type", response.content_type);
    if (!response.more) add("Content-Length", std::to_string(response.body.size()));
    if (response.more && keep_alive) add("Transfer-Encoding", "chunked");
  }
  add("X-Content-Type-Options", "nosniff");
  if (!keep_alive) add("Connection", "close");
  for (const auto& [name, value] : response.headers) add(name, value);
  return head + "\r\n";
}

}  // namespace pixstat::http
