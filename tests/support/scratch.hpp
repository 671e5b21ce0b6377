#pragma once

#include <string>
#include <string_view>

#include "pixstat/document.hpp"

namespace pixstat::test {

/// A folder that is removed with all that is in it.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path(std::string_view name = "") const;
  /// Both make the folders on the way.
  void write(std::string_view name, std::string_view contents) const;
  void link(std::string_view name, const std::string& target) const;

  Document scan(const Options& options = {}) const;

 private:
  std::string folder_;
};

std::string read_file(const std::string& path);

}  // namespace pixstat::test
