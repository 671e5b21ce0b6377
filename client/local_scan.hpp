#pragma once

#include "pixstat/scan.hpp"

namespace pixstat::inline client {

/// Scans in this process, with a progress bar if someone is watching. Throws Error.
Document scan_locally(ScanRequest request, bool is_quiet = false);

}  // namespace pixstat::inline client
