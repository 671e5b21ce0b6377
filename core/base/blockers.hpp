#pragma once

#include "pixstat/error.hpp"

namespace pixstat::inline base {

/// The error of a file that a scan cannot pass, with the advice to exclude it. `within` is its path in the source, or
/// empty if it is the source.
Error blocked_by(std::string_view within, const std::string& message);

/// Gathers such errors, so that the user does not meet them one scan at a time.
class Blockers {
 public:
  /// False if it is another kind of error, or if there are enough already.
  bool add(const Error& error);
  bool empty() const { return exclude_.empty(); }
  /// It has a line for each file. `is_complete` is false if the scan stopped before it had seen all files.
  Error joined(bool is_complete) const;
  /// The same, together with what the scan has to ask.
  Error joined(const Error& question, bool is_complete) const;

 private:
  std::vector<std::string> lines_;
  std::vector<Advice> answers_;
  std::vector<std::string> exclude_;
};

}  // namespace pixstat::inline base
