#pragma once

#include "core/export/targets.hpp"
#include "core/scan/scan.hpp"
#include "server/api/roots.hpp"
#include "server/http/message.hpp"

namespace pixstat {

struct StatsRequest {
  /// Fenced in by the roots.
  ScanRequest scan;
  /// Null for the document.
  const Target* format = nullptr;
};

/// What a GET's query or a POST's JSON body asks for. Throws Error.
StatsRequest read_stats_request(const http::Request& request, const Roots& roots);

}  // namespace pixstat
