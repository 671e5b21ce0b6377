#pragma once

#include "core/layout/family.hpp"

namespace pixstat::inline layout {

/// Gives each cell the name of its split, if it is in one.
void find_splits(const std::vector<Cell*>& cells);

/// Says which cells count without --split. Their inputs must be known.
void choose_default_split(const std::vector<Cell*>& cells, const LayoutHints& hints);

}  // namespace pixstat::inline layout
