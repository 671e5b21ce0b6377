#include "core/dataset/lists/fields.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/conventions/words.hpp"
#include "core/formats/registry.hpp"

namespace pixstat::inline dataset {
namespace {

/// A path holds fewer separators than this, but a line with a caption or with boxes may hold thousands.
constexpr size_t max_readings = 32;

}  // namespace

std::string first_field(std::string_view row) {
  return unquoted(row.substr(0, csv_field_end(row, 0, column_separators)));
}

bool is_comment(std::string_view row) {
  return trimmed(row).starts_with('#') &&
         !is_among(first_field(row), "#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL! #CALC!");
}

std::string with_slashes(std::string path) {
  std::replace(path.begin(), path.end(), '\\', '/');
  return path;
}

std::vector<std::string> readings_of(std::string_view row) {
  std::vector<std::string> paths;
  if (row.starts_with('"')) paths.push_back(unquoted(row.substr(0, csv_field_end(row, 0, label_separators))));
  for (size_t end = 1; end < row.size() && paths.size() < max_readings; ++end) {
    if (label_separators.find(row[end]) != std::string_view::npos) paths.emplace_back(row.substr(0, end));
  }
  paths.emplace_back(row);
  std::reverse(paths.begin(), paths.end());
  for (size_t i = 0, count = paths.size(); i < count; ++i) {
    if (paths[i].find('\\') != std::string::npos) paths.push_back(with_slashes(paths[i]));
  }
  return paths;
}

bool is_data_name(std::string_view path) {
  return is_image_name(path) || is_container_name(path);
}

}  // namespace pixstat::inline dataset
