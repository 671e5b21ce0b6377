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
  /// JSON that was made of `plain`, with those numbers as they were.
  std::string restored(std::string_view json) const;

 private:
  /// Begins each such string. It holds a hash of the text, so no string of the text's own does.
  std::string opening_;
  std::string plain_;
};

}  // namespace pixstat
