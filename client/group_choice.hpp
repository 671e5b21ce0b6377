#pragma once

#include "client/arguments.hpp"
#include "pixstat/export.hpp"

namespace pixstat {

/// --group, for the commands that take one document's numbers.
struct GroupChoice {
  std::optional<std::string> name;

  Flag flag() { return {"group", "NAME", "use this group of a scan with --group-by, such as train", store(name)}; }
  /// Throws Error.
  Normalization of(const Normalization& whole) const { return name ? normalization_of_group(whole, *name) : whole; }
};

}  // namespace pixstat
