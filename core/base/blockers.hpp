#pragma once

#include "pixstat/error.hpp"

namespace pixstat::inline base {

/// The error of a file that a scan cannot pass. `within` is its path in the source, or empty if it is the source.
Error blocked_by(std::string_view within, const std::string& message);

/// Gathers such errors, so that the user does not meet them one scan at a time.
class Blockers {
 public:
  /// False if it is another kind of error, or if there are enough already.
  bool add(const Error& error);
  bool empty() const { return exclude_.empty(); }
  /// A line for each file.
  Error joined() const;
  /// The same, with the flags that leave them out.
  Error with_advice(bool is_complete) const;

 private:
  std::string lines_;
  std::vector<std::string> exclude_;
};

}  // namespace pixstat::inline base
