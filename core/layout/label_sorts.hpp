#pragma once

#include "core/layout/pairing.hpp"

namespace pixstat::inline layout {

/// Divides labels into sorts that label the same samples in different ways, as Cityscapes' labelIds and instanceIds do.
/// Those of other classes, cities or cases stay together, since the `counted` files have those words too.
std::vector<Families> sorts_of_labels(const Families& labels, const Families& counted, Pairer& pairer);

}  // namespace pixstat::inline layout
