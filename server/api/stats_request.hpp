#pragma once

#include "pixstat/scan.hpp"
#include "server/api/results.hpp"
#include "server/api/roots.hpp"
#include "server/http/message.hpp"
#include "server/saved/version_name.hpp"

/// Parsers for scan requests. Each function throws Error.
namespace pixstat::inline api {

struct StatsRequest {
  /// Restricted to the server's roots.
  ScanRequest scan;
  /// Null for the document.
  const Target* format = nullptr;
  /// Only a job may have it.
  std::optional<VersionName> save;
};

StatsRequest read_query_request(const http::Fields& query, const Roots& roots);
StatsRequest read_json_request(const std::string& body, const Roots& roots);
StatsRequest read_upload_request(const http::Fields& query, std::shared_ptr<Pipe> upload, const Roots& roots);
/// For the query of a GET, or the body of a POST. It drops the options that `pixstat ls` does not take.
ScanRequest read_listing_request(const http::Request& request, const Roots& roots);
/// Rejects a wrong option before the upload, and not after it.
void check_upload_request(const http::Fields& query);

/// For a query that may contain only `format`, `input` and `split`.
ResultForm read_result_form(const http::Fields& query);

/// The inverse of read_json_request.
std::string write_json_request(const ScanRequest& scan, const std::optional<VersionName>& save = {});

}  // namespace pixstat::inline api
