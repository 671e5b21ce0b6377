#include "core/fs/s3_client.hpp"

#include <fmt/format.h>
#include <pugixml.hpp>
#include <re2/re2.h>

#include <algorithm>

#include "core/base/address.hpp"
#include "core/base/error.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/fs/url.hpp"

namespace pixstat::inline fs {
namespace {

/// As in a form, where + is a space.
std::string url_decoded(std::string text) {
  std::ranges::replace(text, '+', ' ');
  return percent_decoded(text);
}

S3Page read_page(const std::string& xml, const S3ListRequest& listing) {
  pugi::xml_document tree;
  const pugi::xml_node result =
      tree.load_buffer(xml.data(), xml.size()) ? tree.child("ListBucketResult") : pugi::xml_node();
  if (result.empty()) throw HttpError("its listing is not valid");
  const bool is_encoded = std::string_view(result.child_value("EncodingType")) == "url";
  const S3Place& prefix = listing.prefix;
  const auto key_in = [&](pugi::xml_node node, const char* element) {
    std::string key = is_encoded ? url_decoded(node.child_value(element)) : node.child_value(element);
    if (!key.starts_with(prefix.key)) throw HttpError("its listing has a key outside the requested prefix");
    return key;
  };
  S3Page page;
  for (const pugi::xml_node entry : result.children("Contents")) {
    const std::string key = key_in(entry, "Key");
    const auto size = parse_number<uint64_t>(entry.child_value("Size"));
    if (!size) throw HttpError("its listing has an object without a size");
    page.objects.push_back({{prefix.bucket, key, join_path(prefix.label, key.substr(prefix.key.size()))},
                            *size,
                            printable(entry.child_value("ETag"))});
  }
  for (const pugi::xml_node entry : result.children("CommonPrefixes")) page.folders.push_back(key_in(entry, "Prefix"));
  if (std::string_view(result.child_value("IsTruncated")) == "true") {
    page.next = result.child_value("NextContinuationToken");
    if (page.next.empty() || page.next == listing.after)
      throw HttpError("its listing is truncated, but has no new continuation token");
  }
  return page;
}

std::string error_field(const HttpResponse& response, const char* name) {
  pugi::xml_document tree;
  tree.load_buffer(response.body.data(), response.body.size());
  return tree.child("Error").child_value(name);
}

std::string error_code(const HttpResponse& response) {
  return error_field(response, "Code");
}

/// The bucket's region, if the answer names one. It becomes part of a host name, so it must be a single label.
std::string region_in(const HttpResponse& response) {
  std::string region = response.header("x-amz-bucket-region");
  if (region.empty()) region = error_field(response, "Region");
  return RE2::FullMatch(region, "[[:alnum:]][[:alnum:]-]{0,62}") ? region : "";
}

bool is_for_another_region(const HttpResponse& response) {
  if (response.status < 300) return false;
  const std::string code = error_code(response);
  return response.status == 301 || response.status == 302 || response.status == 307 || code == "PermanentRedirect" ||
         code == "IllegalLocationConstraintException" ||
         (code == "AuthorizationHeaderMalformed" && !region_in(response).empty());
}

/// Only the error's code is repeated: its message may quote the access key or the token.
std::string answer_of(const HttpResponse& response) {
  const std::string code = error_code(response);
  return fmt::format("the store answered {}{}", response.status, is_plain_name(code) ? fmt::format(" ({})", code) : "");
}

Error refusal(const HttpResponse& response, const S3Place& place, const std::string& own_region, bool is_signed) {
  const std::string code = error_code(response);
  const std::string region = region_in(response);
  std::string advice;
  if (is_for_another_region(response)) {
    advice = fmt::format(
        "; pixstat follows no redirect to another host, so set AWS_ENDPOINT_URL_S3 to the endpoint of "
        "the bucket's region{}",
        region.empty() ? "" : ", " + region);
  } else if (!region.empty() && region != own_region) {
    advice = "; set AWS_REGION=" + region;
  } else if (code == "InvalidObjectState") {
    advice = "; it is archived, so restore or exclude it";
  } else if (code == "RequestTimeTooSkewed") {
    advice = "; correct this machine's clock";
  } else if (code == "SecondLevelDomainForbidden" || code == "PathStyleDomainForbidden") {  // Alibaba, Tencent
    advice = "; set AWS_S3_ADDRESSING_STYLE=virtual";
  } else if (response.status == 401 || response.status == 403) {
    advice = is_signed ? "; check the credentials and AWS_REGION"
                       : "; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE";
  } else if (response.status == 412 || response.status == 416 || code == "NoSuchKey") {
    advice = "; it has changed since it was listed, so scan again";
  }
  return {code == "NoSuchBucket" ? Failure::not_found : Failure::data,
          fmt::format("cannot read {}: {}{}", printable(place.label), answer_of(response), advice)};
}

bool is_expired(const HttpResponse& response) {
  const std::string code = response.status < 300 ? "" : error_code(response);
  return code == "ExpiredToken" || code == "TokenRefreshRequired";
}

/// Whether another identity may get a different answer.
bool refuses_identity(const HttpResponse& response) {
  return response.status == 400 || response.status == 401 || response.status == 403;
}

}  // namespace

S3Place s3_place(std::string_view location, std::string label) {
  location.remove_prefix(s3_scheme.size());
  const std::string_view bucket = location.substr(0, location.find('/'));
  if (!is_plain_name(bucket))
    throw Error(Failure::usage, fmt::format("{} has no valid bucket name; write s3://BUCKET/PREFIX", printable(label)));
  return {std::string(bucket), std::string(location.substr(std::min(bucket.size() + 1, location.size()))),
          std::move(label)};
}

HttpResponse S3Client::send(const S3Place& place, const HttpRequest& request) {
  const size_t count = identities_.all.size();
  const size_t first = identities_.preferred;
  // What went wrong with credentials says more than an unsigned request's refusal.
  std::optional<Error> signed_error;
  std::optional<Error> unsigned_error;
  for (size_t index = first; index < first + count; ++index) {
    aws::Identity& identity = identities_.all[index % count];
    std::optional<aws::Credentials> credentials;
    try {
      credentials = identity.credentials();
    } catch (const Error& error) {
      if (error.failure() == Failure::cancelled) throw;
      if (!signed_error) signed_error = error;
    }
    if (!credentials) continue;
    HttpResponse response = send_to_bucket(*credentials, place.bucket, request);
    if (response.status == 200 || response.status == 206) {
      identities_.preferred = index % count;
      return response;
    }
    if (is_expired(response) && identity.renew(*credentials)) throw HttpError(answer_of(response));
    const bool is_signed = !credentials->key.empty();
    std::optional<Error>& error = is_signed ? signed_error : unsigned_error;
    if (!refuses_identity(response)) throw refusal(response, place, regions_.of(place.bucket), is_signed);
    if (!error) error = refusal(response, place, regions_.of(place.bucket), is_signed);
  }
  throw Error(signed_error ? *signed_error : unsigned_error.value());
}

HttpResponse S3Client::send_to_bucket(const aws::Credentials& credentials, const std::string& bucket,
                                      const HttpRequest& request) {
  const std::string assumed = regions_.of(bucket);
  HttpResponse response = send_as(credentials, bucket, assumed, request);
  if (!is_for_another_region(response)) return response;
  // Only the region is taken from the answer. A host that it names would get the signature and the token.
  std::string region = region_in(response);
  if (region.empty()) region = region_in(send_as(credentials, bucket, assumed, {.method = "HEAD"}));
  if (region.empty() || region == assumed) return response;
  regions_.remember(bucket, region);
  return send_as(credentials, bucket, region, request);
}

HttpResponse S3Client::send_as(const aws::Credentials& credentials, const std::string& bucket,
                               const std::string& region, HttpRequest request) {
  request.url.insert(0, settings_.url_of(bucket, region));
  request.ca_bundle = settings_.ca_bundle;
  request.signer = {fmt::format("aws:amz:{}:s3", region), credentials.key, credentials.secret};
  if (!credentials.key.empty()) request.headers.emplace_back("x-amz-content-sha256: UNSIGNED-PAYLOAD");
  if (!credentials.token.empty()) request.headers.push_back("x-amz-security-token: " + credentials.token);
  if (settings_.requester_pays) request.headers.emplace_back("x-amz-request-payer: requester");
  HttpResponse response = connection_.send(std::move(request));
  const long status = response.status;
  if (status == 200 || status == 206) return response;
  const std::string code = error_code(response);
  if (code == "SlowDown") throw Throttled(answer_of(response), response.retry_after);
  throw_if_temporary(response, answer_of(response));
  if (code == "RequestTimeout") throw HttpError(answer_of(response));
  return response;
}

S3Page S3Client::list(const S3ListRequest& listing) {
  // libcurl 7.88 signs the query as it is given, so it is sorted and encoded as SigV4 wants it.
  const std::string query =
      fmt::format("?{}{}encoding-type=url&list-type=2&max-keys={}&prefix={}",
                  listing.after.empty() ? "" : "continuation-token=" + percent_encoded(listing.after) + '&',
                  listing.is_shallow ? "delimiter=%2F&" : "", listing.max_keys, percent_encoded(listing.prefix.key));
  S3Page page;
  connection_.retry({listing.prefix.label, ca_bundle_advice},
                    [&] { page = read_page(send(listing.prefix, {.url = query}).body, listing); });
  return page;
}

Buffer S3Client::read(const S3Object& object, uint64_t first, uint64_t count) {
  return connection_.collect({object.label, ca_bundle_advice}, count, [&](uint64_t done, const Connection::Take& take) {
    const uint64_t from = first + done;
    const bool is_whole = from == 0 && count == object.size;
    HttpRequest request{.url = percent_encoded(object.key, /*keep_slashes=*/true)};
    if (!is_whole) request.headers.push_back(fmt::format("Range: bytes={}-{}", from, first + count - 1));
    if (!object.etag.empty()) request.headers.push_back("If-Match: " + object.etag);
    const std::string range = fmt::format("bytes {}-{}/{}", from, first + count - 1, object.size);
    request.download = [&](const HttpResponse& response, Bytes piece) {
      // A gateway's own page may come with a 200, and must not be mistaken for the object's data.
      const std::string length = response.header("content-length");
      if (!length.empty() && length != std::to_string(first + count - from))
        throw HttpError("the store sent a size that differs from its listing");
      // Some stores ignore If-Match.
      const bool is_as_asked = (is_whole ? response.status == 200 : response.header("content-range") == range) &&
                               may_be_same_etag(response.header("etag"), object.etag);
      if (!is_as_asked || piece.size() > count - done) {
        throw Error(Failure::data, fmt::format("cannot read {}: the store did not send the requested bytes; it may "
                                               "have changed since it was listed",
                                               printable(object.label)));
      }
      take(piece);
      done += piece.size();
    };
    send(object, request);
  });
}

}  // namespace pixstat::inline fs
