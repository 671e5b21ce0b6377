#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/dataset/source.hpp"

namespace pixstat::inline api {

/// The folders that a server offers, by name.
class Roots {
 public:
  /// Each is DIR or NAME=DIR, where DIR may be an address. Throws Error.
  explicit Roots(const std::vector<std::string>& arguments);

  /// Resolves ROOT/sub without accessing the disk; AllowedRoots checks symbolic links. Throws Error.
  Source locate(const std::string& dataset) const;
  AllowedRoots allowed_roots() const;
  std::vector<std::string> names() const;

 private:
  std::map<std::string, std::string> folders_;
};

}  // namespace pixstat::inline api
