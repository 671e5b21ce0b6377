#pragma once

#include "pixstat/scan.hpp"

namespace pixstat {

/// The request for the sources that a command line names. Throws Error for wrong usage.
ScanRequest request_for(const std::vector<std::string>& sources, const Options& options);

}  // namespace pixstat
