#include "core/fs/url.hpp"

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <re2/re2.h>

#include "core/base/address.hpp"
#include "core/base/base64.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline fs {
namespace {

/// What is encoded already stays as it is, since a signature covers the spelling.
std::string fit_for_request(std::string_view typed) {
  constexpr auto allowed = boost::urls::unreserved_chars + boost::urls::grammar::lut_chars("!$&'()*+,;=:@/?[]|");
  std::string text;
  for (size_t i = 0; i < typed.size(); ++i) {
    const bool is_escape = typed[i] == '%' && typed.size() - i >= 3 && percent_decoded(typed.substr(i, 3)).size() == 1;
    text += is_escape || allowed(typed[i]) ? std::string(1, typed[i]) : percent_encoded(typed.substr(i, 1));
  }
  return text;
}

}  // namespace

std::optional<Url> Url::parse(std::string_view text) {
  // Boost.URL and libcurl refuse the spaces that people type, and Boost 1.81 misreads some hosts.
  static const RE2 parts(
      R"((?s)(?i:(https?))://(?:([^/?#\\]*)@)?([\w.~\x80-\xff-]+|\[[[:xdigit:]:.]+\])(?::(\d{1,5})?)?)"
      R"((/[^?#]*)?(\?[^#]*)?(?:#.*)?)",
      RE2::Latin1);
  std::string scheme;
  std::string host;
  std::string port;
  Url url;
  if (!RE2::FullMatch({text.data(), text.size()}, parts, &scheme, &url.user, &host, &port, &url.path, &url.query))
    return std::nullopt;
  scheme = lower_case(scheme);
  const bool has_usual_port = port.empty() || port == (scheme == "https" ? "443" : "80");
  if (!has_usual_port && !parse_number<uint16_t>(port)) return std::nullopt;
  url.origin = scheme + "://" + lower_case(host) + (has_usual_port ? "" : ':' + port);
  url.user = fit_for_request(url.user);
  url.path = url.path.empty() ? "/" : fit_for_request(url.path);
  url.query = fit_for_request(url.query);
  return url;
}

std::string Url::authorization() const {
  if (user.empty()) return "";
  return "Basic " + to_base64(as_bytes(percent_decoded(user) + (user.find(':') == std::string::npos ? ":" : "")));
}

std::string percent_encoded(std::string_view text, bool keep_slashes) {
  constexpr auto path_chars = boost::urls::unreserved_chars + '/';
  return boost::urls::encode(text, keep_slashes ? path_chars : boost::urls::unreserved_chars);
}

}  // namespace pixstat::inline fs
