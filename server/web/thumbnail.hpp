#pragma once

#include "pixstat/scan.hpp"

namespace pixstat::inline web {

/// A small JPEG of the request's only source. That is an image's path as in a document, and may point into a container.
/// Samples of more than 8 bits are stretched to their own range. Throws Error.
std::string make_thumbnail(const ScanRequest& request, const std::stop_token& stop);

/// Where a source of this name is.
using LocateSource = std::function<Source(const std::string& name)>;

/// Finds the file for a path in the document of these sources. Throws Error.
Source locate_image(const std::vector<std::string>& sources, const std::string& path, const LocateSource& locate,
                    const AllowedRoots& roots);

}  // namespace pixstat::inline web
