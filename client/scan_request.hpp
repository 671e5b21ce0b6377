#pragma once

#include "pixstat/scan.hpp"

namespace pixstat::inline client {

/// The request for the sources that a command line names. Throws Error for wrong usage.
ScanRequest request_for(const std::vector<std::string>& sources, const Options& options);

/// So that a model, a result or a list in the place of the only source is named as that. See FrontEnd::expected.
void expect_sources(const std::vector<std::string>& sources, bool takes_list = true);

/// The names in a file: one on each line, or each ended by NUL, as `find -print0` writes them. Throws Error.
std::vector<std::string> read_names(const std::string& path);

}  // namespace pixstat::inline client
