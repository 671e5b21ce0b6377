#include "server/api/results.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/text.hpp"
#include "server/web/report.hpp"

namespace pixstat::inline api {
namespace {

constexpr std::string_view what = "the result";
constexpr size_t max_recent_results = 64;
constexpr size_t max_recent_result_bytes = size_t{256} << 10;

/// An export cannot include the document's warnings, so they are sent as headers, without file names.
http::Response export_response(const Target& target, const Document& document) {
  Export result = export_to(target, normalization_for(target, document));
  if (document.failed > 0)
    result.warnings.push_back(
        fmt::format("{} failed; the document has the details", count_of(document.failed, "file")));
  for (const Warning& warning : document.warnings) result.warnings.push_back("the document warns of " + warning.kind);
  http::Response response{200, std::string(target.content_type), std::move(result.body)};
  for (const std::string& warning : result.warnings) response.headers.emplace_back("Pixstat-Warning", warning);
  return response;
}

}  // namespace

const Target& result_format(const std::string& name) {
  if (name == view_format.name) return view_format;
  return name == report_format.name ? report_format : target_named(name);
}

std::string ResultForm::key() const {
  // Only the last is free text.
  return fmt::format("/{}/{}/{}", format != nullptr ? format->name : "", split, input);
}

std::string ResultForm::chosen(std::string document) const {
  if (input.empty() && split.empty()) return document;
  return write_document(choose(read_document(document, what), input, split));
}

http::Response result_response(std::string document, const ResultForm& form) {
  const Target* const format = form.format;
  if (format != nullptr && format != &view_format && format != &report_format)
    return with_etag(export_response(*format, choose(read_document(document, what), form.input, form.split)));
  document = form.chosen(std::move(document));
  if (format == nullptr) return with_etag({.body = std::move(document)});
  if (format == &view_format) return with_etag({.body = write_view(document, what)});
  return report_response(document, nullptr);
}

http::Response report_response(std::string_view document, ReportThumbnails* thumbnails) {
  return with_etag({200, "text/html; charset=utf-8", write_report(document, what, thumbnails)});
}

http::Response with_etag(http::Response response) {
  response.headers.emplace_back("ETag", '"' + Fingerprint::of(as_bytes(response.body)).text() + '"');
  response.headers.emplace_back("Cache-Control", "private, no-cache");
  return response;
}

http::Response apply_if_none_match(http::Response response, const http::Request& request) {
  const std::string_view known = request.header("if-none-match");
  const auto is_known = [&](const auto& header) {
    return header.first == "ETag" && (known == "*" || known.find(header.second) != std::string_view::npos);
  };
  if (request.method == "GET" && std::any_of(response.headers.begin(), response.headers.end(), is_known)) {
    response.status = 304;
    response.body.clear();
  }
  return response;
}

std::optional<http::Response> RecentResults::find(const std::string& key) const {
  const std::lock_guard lock(mutex_);
  const auto found = responses_.find(key);
  return found == responses_.end() ? std::nullopt : std::optional(found->second);
}

void RecentResults::keep(const std::string& key, const http::Response& response) {
  if (response.body.size() > max_recent_result_bytes) return;
  const std::lock_guard lock(mutex_);
  if (responses_.size() == max_recent_results) responses_.clear();
  responses_.emplace(key, response);
}

}  // namespace pixstat::inline api
