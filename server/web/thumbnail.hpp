#pragma once

#include "pixstat/scan.hpp"

namespace pixstat {

/// A small JPEG of the request's one source, which is an image's path as in a document: it may lead into a container.
/// Samples deeper than bytes are stretched to their own range. Throws Error.
std::string make_thumbnail(const ScanRequest& request, const std::stop_token& stop);

}  // namespace pixstat
