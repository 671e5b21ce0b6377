#include "core/dataset/lists/fields.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/conventions/words.hpp"
#include "core/formats/registry.hpp"
#include "core/fs/location.hpp"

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

std::string address_at_start(std::string_view text, char separator) {
  const bool is_quoted = text.starts_with('"');
  std::string field =
      is_quoted ? unquoted(text.substr(0, csv_field_end(text, 0, label_separators))) : std::string(text);
  if (!is_address(field) || is_s3(field)) return "";
  if (is_quoted) return field;
  text =
      trimmed(text.substr(0, text.find_first_of(separator == ' ' ? std::string("\t") : std::string{separator, '\t'})));
  const size_t query = std::min(text.find('?'), text.size());
  for (size_t end = top_size(text) + 1; (end = text.find_first_of(label_separators, end)) < query; ++end) {
    if (is_data_name(text.substr(0, end))) return std::string(text.substr(0, end));
  }
  return std::string(text.substr(0, text.find(' ', is_data_name(text.substr(0, query)) ? query : 0)));
}

bool is_data_name(std::string_view path) {
  return is_image_name(path) || is_container_name(path);
}

}  // namespace pixstat::inline dataset
