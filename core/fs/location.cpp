#include "core/fs/location.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/fingerprint.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/fs/s3_client.hpp"

namespace pixstat::inline fs {
namespace {

constexpr std::string_view hub_datasets = "hf://datasets/";

/// From the top, with a slash before each name.
std::string normal_below_top(std::string_view path) {
  std::string normal = normal_path("//" + std::string(path));
  normal.erase(0, normal.find_first_not_of('/'));
  normal.erase(normal.find_last_not_of('/') + 1);
  return normal.empty() ? normal : '/' + normal;
}

/// Some servers take a backslash for a slash, ignore what follows a semicolon, or decode twice.
bool may_lead_up(std::string_view encoded_path) {
  static const RE2 step_up(R"([/\\]\.\.\s*([/\\;\x00]|$))", RE2::Latin1);
  return RE2::PartialMatch(percent_decoded(percent_decoded(encoded_path)), step_up);
}

Error unreadable_scheme(const std::string& typed) {
  const std::string scheme = scheme_of(typed);
  std::string_view advice = "download the files, or give an https://, s3:// or hf://datasets/ address";
  if (is_among(scheme, "gs gcs")) {
    advice =
        "for a public or signed file, give https://storage.googleapis.com/BUCKET/KEY; for a folder, set "
        "AWS_ENDPOINT_URL_S3=https://storage.googleapis.com, put an HMAC key into AWS_ACCESS_KEY_ID and "
        "AWS_SECRET_ACCESS_KEY, and give s3://BUCKET/PREFIX; or mount the bucket with gcsfuse";
  } else if (is_among(scheme, "az azure abfs abfss wasb wasbs adl")) {
    advice =
        "for a file, give https://ACCOUNT.blob.core.windows.net/CONTAINER/BLOB with its SAS token; for a folder, "
        "mount the container with blobfuse2";
  } else if (scheme == "file") {
    advice = "give the path without file://";
  } else if (is_among(scheme, "s3a s3n")) {
    advice = "write s3:// instead";
  }
  return {Failure::usage, fmt::format("cannot read {}: {}:// addresses are not supported; {}",
                                      printable(shown_address(typed)), scheme, advice)};
}

/// The Hub's pages for people hold no data. Its links for downloads, with /resolve/, do.
void refuse_hub_page(const Url& url, const std::string& label) {
  static const RE2 hub(R"(https?://(www\.)?(huggingface|hf)\.co)");
  static const RE2 page(R"(/datasets/([^/]+/[^/]+)(?:/(?:tree|blob)/([^/]+)(.*?)|/(?:viewer|discussions).*)?/?)");
  std::string repository;
  std::string revision;
  std::string path;
  if (!RE2::FullMatch(url.origin, hub) || !RE2::FullMatch(url.path, page, &repository, &revision, &path)) return;
  const std::string address =
      fmt::format("{}{}{}{}", hub_datasets, repository, revision.empty() || revision == "main" ? "" : '@' + revision,
                  percent_decoded(path));
  throw Error(Failure::usage, printable(fmt::format("{} is a web page; to read that dataset, give {} instead", label,
                                                    shell_quoted(address))));
}

Source web_source(const std::string& typed) {
  const std::string label = shown_address(typed);
  std::optional<Url> url = Url::parse(typed);
  if (!url) {
    // With such a character in it, a password cannot be told from the rest.
    throw Error(Failure::usage, typed.find('@') != std::string::npos
                                    ? "an address is not valid; in its password, write / as %2F, ? as %3F and # as %23"
                                    : printable(label) + " is not a valid address; write https://HOST/PATH");
  }
  refuse_hub_page(*url, label);
  const std::string path = normal_below_top(percent_decoded(url->path));
  if (url->path == percent_encoded(path, /*keep_slashes=*/true) || may_lead_up(url->path)) url->path.clear();
  const bool is_plain = url->user.empty() && url->path.empty() && url->query.empty();
  const std::string packed_parts = percent_encoded(fmt::format("{} {} {}", url->user, url->path, url->query)) + '@';
  return {label, url->origin.insert(url->origin.find("//") + 2, is_plain ? "" : packed_parts) + path};
}

/// As huggingface_hub's parse_hf_uri reads it. "~parquet" is DuckDB's word for the Hub's own conversion.
Source hub_source(const std::string& label) {
  static const RE2 parts(
      R"((?s)hf://datasets/+(\w[\w.-]*/\w[\w.-]*)(?:@(refs/convert/[\w.-]+|refs/pr/\d+|[^/]+))?(/.*)?)", RE2::Latin1);
  std::string repository;
  std::string revision;
  std::string path;
  const bool is_valid = RE2::FullMatch(label, parts, &repository, &revision, &path);
  revision = revision == "~parquet" ? "refs/convert/parquet" : percent_decoded(revision);
  if (!is_valid || revision.starts_with('.')) {
    throw Error(Failure::usage, printable(label) +
                                    " is not a dataset's address; write hf://datasets/OWNER/NAME, "
                                    "which @REVISION and /PATH may follow");
  }
  const bool is_default = revision.empty() || revision == "main";
  return {label, fmt::format("{}{}{}{}", hub_datasets, repository, is_default ? "" : '@' + percent_encoded(revision),
                             normal_below_top(path))};
}

/// Without what a web address has packed.
std::string comparable_location(std::string_view location) {
  const std::string normal = normal_location(location);
  const size_t top = top_size(normal);
  return shown_address(normal.substr(0, top)) + normal.substr(top);
}

}  // namespace

Source source_at(const std::string& typed) {
  if (!is_address(typed)) return {typed, typed};
  if (is_web(typed)) return web_source(typed);
  const std::string label = shown_address(typed);
  if (is_hub(typed)) return hub_source(label);
  if (!is_s3(typed)) throw unreadable_scheme(typed);
  s3_place(label, label);
  return {label, label};
}

size_t top_size(std::string_view location) {
  size_t end = location.find("//") + 1;
  for (int names = is_hub(location) ? 3 : 1; names > 0; --names)
    end = std::min(location.find('/', end + 1), location.size());
  return end;
}

std::string normal_location(std::string_view location) {
  if (!is_address(location)) return std::string(location);
  const size_t top = top_size(location);
  return std::string(location.substr(0, top)) + normal_below_top(location.substr(top));
}

std::optional<std::string> address_below(std::string_view folder, std::string_view location) {
  if (!is_address(folder) || !is_address(location)) return std::nullopt;
  const std::string start = comparable_location(folder);
  const std::string whole = comparable_location(location);
  if (!is_within(whole, start)) return std::nullopt;
  return whole.substr(std::min(start.size() + 1, whole.size()));
}

Url url_at(std::string_view location) {
  const size_t top = top_size(location);
  const std::string path = normal_below_top(location.substr(top));
  Url url{.origin = shown_address(location.substr(0, top)), .path = percent_encoded(path, /*keep_slashes=*/true)};
  if (url.path.empty()) url.path = "/";
  const size_t first = location.find("//") + 2;
  const size_t end = location.substr(0, top).find('@');
  const std::string packed_parts = end < top ? percent_decoded(location.substr(first, end - first)) : "  ";
  const std::vector<std::string_view> parts = split(packed_parts, ' ');
  url.user = parts.at(0);
  url.query = parts.at(2);
  // As far as the path is the one that was typed, it is spelled as it was.
  for (std::string_view spelled = parts.at(1); !spelled.empty(); spelled = folder_of(spelled)) {
    const std::string meant = normal_below_top(percent_decoded(spelled));
    if (!is_within(path, meant)) continue;
    url.path = join_path(spelled, percent_encoded(path.substr(std::min(meant.size() + 1, path.size())), true));
    break;
  }
  return url;
}

bool stays_below(const Url& folder, const Url& url) {
  return url.origin == folder.origin && is_within(url.path, folder.path) && !may_lead_up(url.path);
}

HubPlace::HubPlace(std::string_view location) : top(location.substr(0, top_size(location))) {
  const size_t at = std::min(top.find('@'), top.size());
  repository = top.substr(hub_datasets.size(), at - hub_datasets.size());
  revision = at < top.size() ? top.substr(at + 1) : "main";
  path = normal_below_top(location.substr(top.size())).erase(0, 1);
}

std::string AddressLabels::of(const std::string& typed) {
  std::string label = shown_address(typed);
  const std::string_view request = std::string_view(typed).substr(0, typed.find('#'));
  if (!is_web(typed) || request.find('?') == std::string_view::npos) return label;
  uint64_t& number = numbers_[Fingerprint::of(as_bytes(request)).value];
  if (number == 0) number = ++namesakes_[Fingerprint::of(as_bytes(label)).value];
  if (number == 1) return label;
  if (top_size(label) == label.size()) label += '/';
  return label.insert(without_extension(without_compression(label)).size(), fmt::format("~{}", number));
}

}  // namespace pixstat::inline fs
