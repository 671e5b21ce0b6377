#pragma once

#include <string>
#include <vector>

#include "pixstat/scan.hpp"

/// Scans on a server. Each returns the document's text, or throws Error with the server's message. Unless `quiet`, it
/// shows progress. The manifest is saved in the file `manifest`, even if the scan fails under --strict.
namespace pixstat::inline client {

/// Scans the server's own datasets as a job. The job is followed across restarts, and cancelled on Ctrl-C.
std::string scan_on_server(const std::string& url, const ScanRequest& request, bool quiet,
                           const std::optional<std::string>& manifest);

/// Uploads one local folder, file or pipe.
std::string upload_to_server(const std::string& url, const ScanRequest& request, bool quiet,
                             const std::optional<std::string>& manifest);

}  // namespace pixstat::inline client
