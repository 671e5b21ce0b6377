#pragma once

#include <string>
#include <string_view>

namespace pixstat {

/// Python's json module writes numbers that ours refuses or rounds: NaN, the infinities, and integers of any length.
/// They go through the parser as strings.
class PythonJson {
 public:
  explicit PythonJson(std::string_view text);

  /// The text as plain JSON.
  const std::string& plain() const { return plain_; }
  /// Restores those numbers in JSON that was derived from `plain`.
  std::string restored(std::string_view json) const;

 private:
  /// The prefix of those strings. It contains a hash of the text, so it cannot occur in the text itself.
  std::string opening_;
  std::string plain_;
};

}  // namespace pixstat
