#pragma once

#include <string>
#include <vector>

#include "pixstat/error.hpp"
#include "pixstat/options.hpp"

namespace pixstat::inline options {

/// A command line. Advice can be added to one that scans.
class ScanCommand {
 public:
  /// A flag with its value, or other words.
  struct Part {
    /// The flag's name with underscores. Empty for other words.
    std::string option;
    std::vector<std::string> words;
    /// The flag's value, where the user typed one.
    std::string value;
  };

  /// As the user typed them, after "pixstat".
  explicit ScanCommand(std::vector<Part> parts = {{"", {"SOURCE"}}}) : parts_(std::move(parts)) {}
  /// One that makes a document with these sources and options.
  ScanCommand(const std::vector<std::string>& sources, const Options& options);

  /// Its words after "pixstat".
  static ScanCommand of_words(std::vector<std::string> words);

  ScanCommand with(const Advice& advice) const;
  /// With `to` wherever an operand or a flag's value is `from`.
  ScanCommand replacing(const std::string& from, const std::string& to) const;
  /// With each of the two in the other's place.
  ScanCommand swapping(const std::string& first, const std::string& second) const;
  /// With this operand as the value of a flag, such as "-o".
  ScanCommand with_flag_for(const std::string& operand, const std::string& flag) const;
  /// One line for a shell.
  std::string text() const;

 private:
  void add(const std::string& option, const std::string& value);

  std::vector<Part> parts_;
};

/// "group-by" for group_by.
std::string flag_name(std::string_view option);
/// Messages serve every front end, and so say "the option list_column". A terminal's user types "--list-column".
/// `other_options` are those of a command that a scan does not have, such as max_shift.
std::string with_flags(const std::string& message, const std::vector<std::string>& other_options = {});

}  // namespace pixstat::inline options
