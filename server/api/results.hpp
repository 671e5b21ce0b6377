#pragma once

#include <map>
#include <mutex>

#include "core/export/normalization.hpp"
#include "server/http/message.hpp"

namespace pixstat {

/// The formats that are no export: what the page shows, and the report.
inline constexpr Target view_format{.name = "view"};
inline constexpr Target report_format{.name = "report"};

/// One of those two, or an export's target. Throws Error.
const Target& result_format(const std::string& name);

http::Response with_etag(http::Response response);

/// A document, or with a `format` its export, and an ETag. Throws Error.
http::Response result_response(std::string document, const Target* format);

/// 304 in its place, if the request is a GET that has its ETag already.
http::Response unless_unchanged(http::Response response, const http::Request& request);

/// Keeps a few small responses, which never change, so that asking again needs no disk. Any thread may call it.
class RecentResults {
 public:
  std::optional<http::Response> find(const std::string& key) const;
  void keep(const std::string& key, const http::Response& response);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, http::Response> responses_;
};

}  // namespace pixstat
