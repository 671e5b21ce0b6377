#pragma once

#include <string>
#include <vector>

#include "client/saved_result.hpp"
#include "pixstat/scan.hpp"

/// Scans on a server. Each throws Error with the server's message. Unless `quiet`, it shows progress. The manifest is
/// saved in the file `manifest`, even if the scan fails under --strict.
namespace pixstat::inline client {

struct JobOutcome {
  std::string document;
  std::optional<SaveOutcome> saved;
};

/// Scans the server's own datasets as a job. The job is followed across restarts, and cancelled on Ctrl-C. The server
/// itself saves the result as `save`, so that the save does not depend on this process.
JobOutcome scan_on_server(const std::string& url, const ScanRequest& request, bool quiet,
                          const std::optional<std::string>& manifest, const std::optional<VersionName>& save);

/// Uploads one local folder, file or pipe, and returns the document's text.
std::string upload_to_server(const std::string& url, const ScanRequest& request, bool quiet,
                             const std::optional<std::string>& manifest);

/// Returns the listing's text.
std::string list_on_server(const std::string& url, const ScanRequest& request);

}  // namespace pixstat::inline client
