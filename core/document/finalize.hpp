#pragma once

#include "core/document/state.hpp"
#include "core/layout/roles.hpp"

namespace pixstat::inline document {

/// `sources` are their names for the user. Throws Error.
DatasetLayout layout_of(const DatasetTally& tally, const Options& options, const std::vector<std::string>& sources,
                        bool is_part);

class KindGroup;
/// Is told what counts, before any refusal of the result.
using OnSettled = std::function<void(const DatasetLayout& layout, const KindGroup& kinds)>;

/// Gives out the roles, chooses and joins the kinds that are counted, and rounds each result once. `state` brings the
/// tally in `unsettled`, and no `counted`. Throws Error where there should be no result: no images, more left out than
/// used, or any under --strict. A document that `is_part` of a whole is spared the first two.
Document finalize(State state, const Options& options, std::vector<std::string> sources, bool is_part,
                  const OnSettled& on_settled = {});

/// What a document was made of, to add more to.
DatasetTally tally_of(const Document& document);

}  // namespace pixstat::inline document
