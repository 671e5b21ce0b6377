#pragma once

#include "core/manifest/manifest.hpp"

namespace pixstat::inline manifest {

/// Whether it is a regular file that begins as a manifest does.
bool is_manifest_file(const std::string& path);

/// The rows of these manifests, with the duplicates among them all. Throws Error.
Manifest join_manifests(const std::vector<std::string>& paths);

}  // namespace pixstat::inline manifest
