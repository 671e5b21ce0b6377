#include "server/http/message.hpp"

#include <boost/beast/http/status.hpp>
#include <nlohmann/json.hpp>

#include "core/document/json.hpp"

namespace pixstat::http {

std::string_view Request::header(std::string_view name) const {
  for (const auto& [key, value] : headers) {
    if (key == name) return value;
  }
  return {};
}

Response problem(unsigned status, std::string_view detail, Fields headers) {
  const std::string title(boost::beast::http::obsolete_reason(boost::beast::http::int_to_status(status)));
  const Json body{{"type", "about:blank"}, {"title", title}, {"status", status}, {"detail", detail}};
  return {status, "application/problem+json", json_text(body), std::move(headers)};
}

}  // namespace pixstat::http
