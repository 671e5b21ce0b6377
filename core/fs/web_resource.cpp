#include "core/fs/web_resource.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "core/base/text.hpp"
#include "pixstat/version.hpp"

namespace pixstat::inline fs {
namespace {

constexpr int max_redirects = 10;
constexpr std::string_view web_trust_advice = "CURL_CA_BUNDLE names a PEM file of the certificates to trust";

bool is_redirect(const HttpResponse& response) {
  const long status = response.status;
  return (status >= 301 && status <= 303) || status == 307 || status == 308;
}

std::string web_answer(const HttpResponse& response) {
  return fmt::format("the server answered {}", response.status);
}

/// The Hub says when its limit ends in the header RateLimit, as in "api";r=0;t=55.
void heed_rate_limit(HttpResponse& response) {
  static const RE2 used_up(R"(\br\s*=\s*0\s*;\s*t\s*=\s*(\d{1,9}))");
  int seconds = 0;
  if (response.status == 429 && RE2::PartialMatch(response.header("ratelimit"), used_up, &seconds))
    response.retry_after = std::max(response.retry_after, std::chrono::seconds(seconds));
}

}  // namespace

WebVersion WebVersion::of(const HttpResponse& response) {
  const std::string range = response.header("content-range");
  WebVersion own{.etag = response.header("etag"), .modified = response.header("last-modified")};
  if (is_encoded(response)) return own;
  own.size = parse_number<uint64_t>(response.status == 206 ? range.substr(range.find('/') + 1)
                                                           : response.header("content-length"));
  return own;
}

bool WebVersion::is_telling() const {
  return (!etag.empty() && !etag.starts_with("W/")) || !modified.empty();
}

bool WebVersion::may_be(const WebVersion& later) const {
  if (size && later.size && size != later.size) return false;
  if (!etag.empty() && !later.etag.empty())
    return may_be_same_etag(etag, later.etag) && (!etag.starts_with("W/") || modified == later.modified);
  return !is_telling() || (!modified.empty() && modified == later.modified);
}

std::optional<uint64_t> first_byte_of(const HttpResponse& response) {
  static const RE2 range(R"((?i)bytes[ =](\d+)-\d+/.+)");
  uint64_t first = 0;
  if (response.status == 206 && !RE2::FullMatch(response.header("content-range"), range, &first)) return std::nullopt;
  return first;
}

bool is_encoded(const HttpResponse& response) {
  return is_among(lower_case(response.header("content-encoding")), "gzip x-gzip deflate br zstd");
}

WebResource::WebResource(Url url, std::string label, std::shared_ptr<const WebRules> rules)
    : url_(std::move(url)), errand_{std::move(label), web_trust_advice}, rules_(std::move(rules)) {}

HttpResponse WebResource::get(Connection& connection, const HttpRequest& request) const try {
  std::unique_lock lock(mutex_);
  const std::optional<Url> target = target_;
  lock.unlock();
  if (target) {
    HttpResponse response = follow(connection, *target, request);
    if (response.status / 100 == 2) return response;
    remember(std::nullopt);  // Its signature may have expired.
  }
  return follow(connection, url_, request);
} catch (const HttpError&) {
  remember(std::nullopt);  // The next redirect may name a mirror that works.
  throw;
}

HttpResponse WebResource::follow(Connection& connection, Url url, const HttpRequest& request) const {
  for (int redirects = 0; redirects <= max_redirects; ++redirects) {
    HttpRequest step = request;
    step.url = url.text();
    step.headers.insert(step.headers.end(),
                        {fmt::format("User-Agent: pixstat/{}", pixstat::version), "Accept-Encoding: identity"});
    if (url.origin == rules_->origin && !rules_->authorization.empty())
      step.headers.push_back("Authorization: " + rules_->authorization);
    HttpResponse response = connection.send(std::move(step));
    heed_rate_limit(response);
    throw_if_temporary(response, web_answer(response));
    if (!is_redirect(response)) return response;
    url = next_after(url, response);
    remember(url);
  }
  throw fault(fmt::format("the server redirects more than {} times", max_redirects));
}

Url WebResource::next_after(const Url& url, const HttpResponse& redirect) const {
  const std::optional<Url> next = Url::parse(redirect.redirect);
  if (!next) throw fault("the server redirects to something that is not an http or https address");
  if (url.origin.starts_with("https:") && !next->origin.starts_with("https:"))
    throw fault("the server redirects from https to http, which is not secure");
  if (rules_->may_lead_to && !rules_->may_lead_to(*next))
    throw fault("a redirect points outside the server's roots", Failure::forbidden);
  return *next;
}

void WebResource::remember(std::optional<Url> target) const {
  const std::lock_guard lock(mutex_);
  target_ = std::move(target);
}

Buffer WebResource::read(Connection& connection, const WebVersion& wanted, uint64_t first, uint64_t count) const {
  return connection.collect(errand_, count, [&](uint64_t done, const Connection::Take& take) {
    // A server may send less than it is asked for.
    for (uint64_t more = 1; done < count && more > 0; done += more)
      more = read_some(connection, wanted, first + done, count - done, take);
  });
}

uint64_t WebResource::read_some(Connection& connection, const WebVersion& wanted, uint64_t first, uint64_t count,
                                const Connection::Take& take) const {
  HttpRequest request{.headers = {fmt::format("Range: bytes={}-{}", first, first + count - 1)}};
  std::optional<uint64_t> position;
  uint64_t done = 0;
  request.download = [&](const HttpResponse& head, Bytes piece) {
    if (!position) {
      const WebVersion sent = WebVersion::of(head);
      if (!wanted.may_be(sent)) throw change();
      position = first_byte_of(head);
      // Without a size or a version, a gateway's own page could pass for the file.
      if (!position || *position > first || is_encoded(head) || (!sent.size && !sent.is_telling()))
        throw HttpError("the server did not send the requested bytes");
    }
    // A cache that does not have the file yet may send all of it.
    const size_t early = std::min<uint64_t>(first + done - *position, piece.size());
    const size_t taken = std::min<uint64_t>(piece.size() - early, count - done);
    take(piece.subspan(early, taken));
    done += taken;
    *position += piece.size();
    if (*position > first + count) throw HasEnough();
  };
  try {
    const HttpResponse response = get(connection, request);
    if (response.status == 416) throw change();
    if (response.status / 100 != 2) throw refusal(response);
  } catch (const HasEnough&) {
    return count;
  }
  return done;
}

Error WebResource::refusal(const HttpResponse& response) const {
  const std::string advice = rules_->advise(response);
  return fault(web_answer(response) + (advice.empty() ? "" : "; " + advice),
               response.status == 404 || response.status == 410 ? Failure::not_found : Failure::data);
}

Error WebResource::change() const {
  return fault("it has changed on the server during the scan, so scan again");
}

Error WebResource::fault(std::string_view what, Failure failure) const {
  return {failure, fmt::format("cannot read {}: {}", printable(errand_.label), what)};
}

}  // namespace pixstat::inline fs
