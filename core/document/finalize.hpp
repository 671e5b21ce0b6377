#pragma once

#include "core/document/document.hpp"
#include "core/document/tally.hpp"

namespace pixstat {

/// Chooses the kinds that are counted, joins them, and rounds each result once. `sources` are their names for the user.
/// Throws Error where there should be no result: no images, more left out than used, or any under --strict.
Document finalize(const Tally& tally, const Options& options, std::vector<std::string> sources);

}  // namespace pixstat
