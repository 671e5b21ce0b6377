#include "pixstat/allowed_roots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/base/error.hpp"
#include "core/base/file.hpp"
#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/fs/location.hpp"

namespace pixstat::inline fs {
namespace {

namespace fs = std::filesystem;

/// Like realpath, but it goes on where something is missing. `links_left` ends a loop of links.
fs::path resolve(fs::path resolved, const fs::path& rest, int& links_left) {
  for (const fs::path& part : rest) {
    if (part == "..") {
      resolved = resolved.parent_path();
    } else if (!part.empty() && part != ".") {
      std::error_code not_a_link;
      const fs::path target = fs::read_symlink(resolved / part, not_a_link);
      resolved = not_a_link || links_left-- <= 0 ? resolved / part : resolve(resolved, target, links_left);
    }
  }
  return resolved;
}

Error outside_roots(std::string_view label) {
  return {Failure::forbidden, fmt::format("{} points outside the server's roots", printable(label))};
}

}  // namespace

void AllowedRoots::check(const std::string& location, std::string_view label) const {
  if (roots_.empty()) return;
  if (is_web(location) && !holds(url_at(location))) throw outside_roots(label);
  if (is_web(location)) return;
  if (is_address(location)) return require_inside(normal_location(location), label);
  int links_left = 40;
  fs::path place = "/";
  for (const fs::path& part : fs::absolute(location)) {
    // Whether a way out and back in succeeds would tell what exists outside.
    const auto lies_below = [&](const std::string& root) { return is_within(root, place.native()); };
    if (part == ".." && std::none_of(roots_.begin(), roots_.end(), lies_below)) require_inside(place, label);
    place = resolve(place, part, links_left);
  }
  require_inside(place, label);
}

void AllowedRoots::check(const File& file, std::string_view label) const {
  if (!roots_.empty()) require_inside(fs::read_symlink(file.alias()), label);
}

bool AllowedRoots::holds(const Url& url) const {
  const auto has_it = [&](const std::string& root) { return is_web(root) && stays_below(url_at(root), url); };
  return roots_.empty() || std::ranges::any_of(roots_, has_it);
}

void AllowedRoots::require_inside(const std::string& canonical, std::string_view label) const {
  if (std::none_of(roots_.begin(), roots_.end(), [&](const std::string& root) { return is_within(canonical, root); })) {
    throw outside_roots(label);
  }
}

}  // namespace pixstat::inline fs
