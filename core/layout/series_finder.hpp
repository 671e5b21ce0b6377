#pragma once

#include "core/layout/left_out.hpp"

namespace pixstat::inline layout {

/// Families that count together.
struct FoundSeries {
  Families families;
  /// The words by which it differs from those that it is parallel to.
  Words role_words;
  /// Set if it is a channel with a known token.
  std::string token;

  uint64_t files() const;
  /// The family with most files.
  PathFamily& main() const;
};

/// Takes the families that count. Classes become one series; parallel and unrelated families stay apart.
std::vector<FoundSeries> find_series(const Families& families, Pairer& pairer, RoleLevels levels);
/// For --layout files, where only --channel-pattern and the names of variables keep files apart.
std::vector<FoundSeries> series_by_token(const Families& families);

}  // namespace pixstat::inline layout
