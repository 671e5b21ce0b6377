#pragma once

#include <string>
#include <vector>

#include "pixstat/options.hpp"

namespace pixstat::inline options {

/// The arguments of a command line that scans.
class ScanCommand {
 public:
  /// As the user typed them, after "pixstat".
  explicit ScanCommand(std::vector<std::string> arguments) : arguments_(std::move(arguments)) {}
  /// One that makes a document with these sources and options.
  ScanCommand(const std::vector<std::string>& sources, const Options& options);

  /// With flags for those options of a document that are not at their defaults.
  ScanCommand with(const Options& added) const;
  /// One line for a shell.
  std::string text() const;

 private:
  std::vector<std::string> arguments_;
};

}  // namespace pixstat::inline options
