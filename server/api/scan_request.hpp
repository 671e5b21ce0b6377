#pragma once

#include "core/scan/scan.hpp"
#include "server/api/roots.hpp"
#include "server/http/message.hpp"

namespace pixstat {

/// The scan that a GET's query or a POST's JSON body asks for, fenced in by the roots. Throws Error.
ScanRequest read_scan_request(const http::Request& request, const Roots& roots);

}  // namespace pixstat
