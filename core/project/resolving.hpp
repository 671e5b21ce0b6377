#pragma once

#include "pixstat/scan.hpp"

namespace pixstat::inline project {

/// Gives each address in it a location, and leaves in its place a label without secrets. Throws Error.
ScanRequest with_located_addresses(ScanRequest request);

/// The request under its project file, if it names one or its folder has one: `options` are then the effective ones,
/// `options.project` is the text, and `project` is set. Throws Error.
ScanRequest under_project(const ScanRequest& request, const std::stop_token& stop);

/// Throws Error if the resize, crop, letterbox and fill of such a request, or of one of its inputs, do not go together.
void check_preprocessing(const ScanRequest& request);

/// Calls `work` with that request. An archive's project file shows only when a scan meets it, so if `work` fails and
/// there is one, it is called once more. Throws Error.
void with_project(const ScanRequest& request, const std::stop_token& stop,
                  const std::function<void(const ScanRequest&)>& work);

}  // namespace pixstat::inline project
