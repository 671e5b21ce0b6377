#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pixstat::inline formats {

inline constexpr std::string_view json_lines_extensions = ".jsonl .ndjson";

/// JSON Lines as a table. The key of an inner object is "outer.inner", and an array is no column.
class JsonColumns {
 public:
  /// In the order in which they first came.
  const std::vector<std::string>& headings() const { return headings_; }
  /// The line's texts under the headings so far, which it adds to. None unless it is a JSON object.
  std::optional<std::vector<std::string>> cells_of(std::string_view line);

 private:
  std::vector<std::string> headings_;
};

}  // namespace pixstat::inline formats
