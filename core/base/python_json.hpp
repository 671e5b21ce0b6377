#pragma once

#include <string>
#include <string_view>

#include "core/base/json.hpp"

namespace pixstat::inline base {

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

/// Python's NaN and infinities as the strings "NaN", "Infinity" and "-Infinity", which is how Zarr spells them.
std::string with_quoted_nans(std::string_view text);

/// A JSON object that Python may have written. Allows the large label maps and deep nesting of real models' configs.
/// Throws Error.
Json parse_config(std::string_view text, const std::string& path);
/// Writes a changed result of `parse_config`, with the indentation and the numbers of the original text.
std::string config_text(const Json& json, std::string_view original);

}  // namespace pixstat::inline base
