#pragma once

#include "core/manifest/manifest.hpp"
#include "pixstat/source.hpp"
#include "server/watches/baseline.hpp"

namespace pixstat::inline watches {

/// The images that a watch starts with as known, as SeenImages stores them. A baseline names no files, but where the
/// dataset has only grown since, its oldest images add up to the baseline's fingerprint. Otherwise they are all.
std::string first_known_images(const Manifest& manifest, const std::vector<Source>& sources,
                               const std::vector<InputPair>& pairs);

}  // namespace pixstat::inline watches
