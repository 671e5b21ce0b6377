#pragma once

#include <optional>

#include "pixstat/source.hpp"

namespace pixstat::inline dataset {

/// Where the paths in a list or a table may lead. Its author need not be the user.
struct Permit {
  /// For the file at this location, whose relative paths start at `start`.
  static Permit of(std::string_view file, Source start, bool fetches);

  bool allows(const std::string& path) const;
  /// Throws Error, which says why not, and what would allow it.
  void check(const std::string& path) const;
  /// The path from the base to this address, if it lies there.
  std::optional<std::string> below_base(const std::string& address) const;

  Source base;
  /// The user has asked for the addresses in it.
  bool fetches = false;
  /// It is from the web or the Hub, and so names no file of this machine.
  bool is_foreign = false;
  /// A dataset's project file has named it, and it may not lead out of the base.
  bool is_confined = false;
};

}  // namespace pixstat::inline dataset
