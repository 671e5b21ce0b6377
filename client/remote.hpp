#pragma once

#include <string>
#include <vector>

#include "pixstat/scan.hpp"

/// Scans on a server. Each returns the document's text, or throws Error in the server's words. Unless `quiet`, it shows
/// progress on a terminal.
namespace pixstat {

/// Has it scan its own datasets, as a job that is followed through restarts, and cancelled on Ctrl-C.
std::string scan_on_server(const std::string& url, const ScanRequest& request, bool quiet);

/// Sends it one local folder, file or pipe.
std::string upload_to_server(const std::string& url, const ScanRequest& request, bool quiet);

}  // namespace pixstat
