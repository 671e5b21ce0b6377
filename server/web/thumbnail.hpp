#pragma once

#include "pixstat/scan.hpp"

namespace pixstat::inline web {

/// Where a source of this name is.
using LocateSource = std::function<Source(const std::string& name)>;

/// A small JPEG of the image that has this path in the document of these sources. Samples of more than 8 bits are
/// stretched to their own range. `request` has the options and the roots. Throws Error.
std::string make_thumbnail(const std::vector<std::string>& sources, const std::string& path, const LocateSource& locate,
                           const ScanRequest& request, const std::stop_token& stop);

}  // namespace pixstat::inline web
