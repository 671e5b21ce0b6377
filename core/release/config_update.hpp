#pragma once

#include <map>

#include "core/release/attach.hpp"
#include "core/release/feed.hpp"

namespace pixstat::inline release {

/// What attaching does to the configs of a release's loaders.
struct ConfigUpdate {
  /// By path, for those that change.
  std::map<std::string, std::string> texts;
  std::vector<Change> changes;
  std::vector<std::string> warnings;
  /// What the loaders do afterwards.
  Loader loader = Loader::none;
};

/// A config that exists changes only with `replaces`. Nothing is written. Throws Error.
ConfigUpdate update_configs(const std::vector<Config>& configs, const Normalization& numbers, bool replaces);

/// What to say if other numbers than ours stay in a release. None if they agree.
std::optional<std::string> keeping_warning(const Statement& stated, const Statement& ours, std::string_view remedy);

}  // namespace pixstat::inline release
