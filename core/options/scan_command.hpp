#pragma once

#include <string>
#include <vector>

#include "pixstat/error.hpp"
#include "pixstat/options.hpp"

namespace pixstat::inline options {

/// A command line that scans.
class ScanCommand {
 public:
  /// A flag with its value, or other words.
  struct Part {
    /// The flag's name with underscores. Empty for other words.
    std::string option;
    std::vector<std::string> words;
  };

  /// As the user typed them, after "pixstat".
  explicit ScanCommand(std::vector<Part> parts = {{"", {"SOURCE"}}}) : parts_(std::move(parts)) {}
  /// One that makes a document with these sources and options.
  ScanCommand(const std::vector<std::string>& sources, const Options& options);

  ScanCommand with(const Advice& advice) const;
  /// One line for a shell.
  std::string text() const;

 private:
  void add(const std::string& option, const std::string& value);

  std::vector<Part> parts_;
};

/// "group-by" for group_by.
std::string flag_name(std::string_view option);
/// Messages serve every front end, and so say "the option list_column". A terminal's user types "--list-column".
std::string with_flags(const std::string& message);

}  // namespace pixstat::inline options
