#include "core/dataset/lists/fields.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/conventions/words.hpp"
#include "core/formats/registry.hpp"

namespace pixstat::inline dataset {
namespace {

constexpr size_t nowhere = std::string_view::npos;
/// A path holds fewer separators than this, but a line with a caption or with boxes may hold thousands.
constexpr size_t max_readings = 32;

/// For the quote at `opening`. Two quotes in a row stand for one.
size_t closing_quote(std::string_view text, size_t opening) {
  size_t at = text.find('"', opening + 1);
  while (at != nowhere && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
  return at;
}

/// Where the field that begins at `start` ends.
size_t field_end(std::string_view row, size_t start, std::string_view separators) {
  const size_t first = row.find_first_not_of(' ', start);
  const size_t closing = first != nowhere && row[first] == '"' ? closing_quote(row, first) : nowhere;
  return std::min(row.find_first_of(separators, closing == nowhere ? start : closing), row.size());
}

}  // namespace

std::vector<std::string_view> fields_of(std::string_view row, char separator) {
  std::vector<std::string_view> fields;
  for (size_t start = 0; start <= row.size();) {
    if (separator == ' ') start = row.find_first_not_of(' ', start);
    if (start == nowhere) break;
    const size_t end = field_end(row, start, {&separator, 1});
    fields.push_back(row.substr(start, end - start));
    start = end + 1;
  }
  return fields;
}

std::string unquoted(std::string_view field) {
  field = trimmed(field);
  if (!field.starts_with('"') || closing_quote(field, 0) != field.size() - 1) return std::string(field);
  std::string text;
  for (size_t at = 1; at + 1 < field.size(); at += field[at] == '"' ? 2 : 1) text += field[at];
  return text;
}

std::string first_field(std::string_view row, std::string_view separators) {
  return unquoted(row.substr(0, field_end(row, 0, separators)));
}

Quoting quoting_of(std::string_view row) {
  for (size_t start = 0; start < row.size(); start = field_end(row, start, column_separators) + 1) {
    if (row[start] != '"') continue;
    const size_t closing = closing_quote(row, start);
    if (closing == nowhere) return Quoting::open;
    if (closing + 1 != field_end(row, start, column_separators)) return Quoting::malformed;
  }
  return Quoting::closed;
}

bool is_comment(std::string_view row) {
  return trimmed(row).starts_with('#') && !is_one_of(first_field(row, column_separators),
                                                     "#n/a #div/0! #value! #ref! #name? #num! #null! #spill! #calc!");
}

std::string with_slashes(std::string path) {
  std::replace(path.begin(), path.end(), '\\', '/');
  return path;
}

std::vector<std::string> readings_of(std::string_view row) {
  std::vector<std::string> paths;
  const size_t closing = row.starts_with('"') ? closing_quote(row, 0) : nowhere;
  if (closing != nowhere && closing > 1) paths.push_back(unquoted(row.substr(0, closing + 1)));
  for (size_t end = 1; end < row.size() && paths.size() < max_readings; ++end) {
    if (label_separators.find(row[end]) != nowhere) paths.emplace_back(row.substr(0, end));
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
