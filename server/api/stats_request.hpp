#pragma once

#include "core/export/normalization.hpp"
#include "pixstat/scan.hpp"
#include "server/api/roots.hpp"
#include "server/http/message.hpp"

/// What a request asks for. Each function throws Error.
namespace pixstat {

struct StatsRequest {
  /// Fenced in by the roots.
  ScanRequest scan;
  /// Null for the document.
  const Target* format = nullptr;
};

StatsRequest read_query_request(const http::Fields& query, const Roots& roots);
StatsRequest read_json_request(const std::string& body, const Roots& roots);
StatsRequest read_upload_request(const http::Fields& query, std::shared_ptr<Pipe> upload);

/// For a query that may hold nothing but `format`.
const Target* read_format(const http::Fields& query);

/// The body that read_json_request makes this scan of.
std::string write_json_request(const ScanRequest& scan);

}  // namespace pixstat
