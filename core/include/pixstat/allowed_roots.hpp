#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pixstat::inline base {
class File;
}

namespace pixstat::inline fs {

struct Url;

/// The folders that a scan may read. `label` is what the Error names when a path leads out of them.
class AllowedRoots {
 public:
  /// Allows everything.
  AllowedRoots() = default;
  /// `roots` are canonical paths, or the locations of addresses.
  explicit AllowedRoots(std::vector<std::string> roots) : roots_(std::move(roots)) {}

  bool is_set() const { return !roots_.empty(); }

  /// Follows links, dangling ones too, so that the answer does not tell whether something outside exists.
  void check(const std::string& location, std::string_view label) const;
  /// Asks the kernel where an open file is, which holds even if a link was swapped in after the other check.
  void check(const File& file, std::string_view label) const;
  /// Whether a request may go there.
  bool holds(const Url& url) const;

 private:
  void require_inside(const std::string& canonical, std::string_view label) const;

  std::vector<std::string> roots_;
};

}  // namespace pixstat::inline fs
