#pragma once

#include <string>
#include <vector>

#include "core/document/options.hpp"

namespace pixstat {

/// Has a server scan its own datasets, and returns the document as it was sent. Throws Error, in the server's words.
std::string scan_on_server(const std::string& server, const std::vector<std::string>& sources, const Options& options);

}  // namespace pixstat
