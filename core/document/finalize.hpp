#pragma once

#include "core/document/tally.hpp"
#include "pixstat/document.hpp"

namespace pixstat {

/// Chooses the kinds that are counted, joins them, and rounds each result once. `sources` are their names for the user.
/// Throws Error where there should be no result: no images, more left out than used, or any under --strict. A document
/// that `is_part` of a whole is spared the first two, which are for the whole to answer.
Document finalize(Tally tally, const Options& options, std::vector<std::string> sources, bool is_part);

inline constexpr std::string_view mixed_depths_kind = "mixed_depths";

/// The kind of image that finalize left out with this problem, if that is why.
std::optional<Kind> kind_left_out(const Problem& problem);

}  // namespace pixstat
