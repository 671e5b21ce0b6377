#include "core/formats/tables/unused_list.hpp"

#include <utility>

#include "core/base/csv.hpp"
#include "core/base/path.hpp"
#include "core/conventions/columns.hpp"
#include "core/conventions/split_columns.hpp"
#include "core/formats/tables/json_rows.hpp"

namespace pixstat::inline formats {
namespace {

constexpr size_t unused_list_rows = 100;

/// The headings, and then the cells of each row.
using TextRows = std::vector<std::vector<std::string>>;

TextRows json_text_rows(const std::vector<std::string>& lines) {
  JsonColumns columns;
  TextRows rows(1);
  for (const std::string& line : lines) rows.push_back(columns.cells_of(line).value_or(std::vector<std::string>()));
  rows[0] = columns.headings();
  return rows;
}

TextRows csv_text_rows(const std::vector<std::string>& lines) {
  const char separator =
      std::ranges::max(std::string_view(",\t;|"), {}, [&](char c) { return std::ranges::count(lines[0], c); });
  TextRows rows;
  for (const std::string& line : lines)
    std::ranges::transform(split_csv(line, separator), std::back_inserter(rows.emplace_back()), unquoted);
  return rows;
}

}  // namespace

bool is_text_table_name(std::string_view path) {
  return has_extension(path, ".csv .tsv") || has_extension(path, json_lines_extensions);
}

Skipped skipped_text(Bytes head, std::string_view path) {
  Skipped skipped = skipped_file(path);
  if (!is_text_table_name(path)) return skipped;
  std::string_view text = as_text(head).substr(0, unused_list_bytes);
  if (text.size() == unused_list_bytes) text = text.substr(0, text.find_last_of("\r\n") + 1);
  CsvRows reader([&] { return std::exchange(text, {}); }, unused_list_bytes, CsvRows::Span::one_line);
  std::vector<std::string> lines;
  for (std::string line; lines.size() <= unused_list_rows && !(line = reader.next()).empty();) lines.push_back(line);
  if (lines.empty()) return skipped;

  const TextRows rows = has_extension(path, json_lines_extensions) ? json_text_rows(lines) : csv_text_rows(lines);
  RowFilter filter(text_columns(rows[0]), {});
  filter.find_splits([&](size_t column) {
    std::vector<std::string> cells;
    for (const auto& row : std::span(rows).subspan(1)) cells.push_back(column < row.size() ? row[column] : "");
    return cells;
  });
  if (divided_path_heading(rows[0], filter)) skipped.note = Note::splits_in_list;
  return skipped;
}

std::optional<std::string> divided_path_heading(const std::vector<std::string>& headings, const RowFilter& rows) {
  // A manifest's splits are those that a scan finds by itself.
  if (!rows.divides_rows() || std::ranges::count(headings, manifest_heading) > 0) return std::nullopt;
  const auto found = std::ranges::find_if(headings, [](const std::string& heading) {
    return is_path_heading(heading) && !split_of_flag_heading(heading);  // "is_valid" ends like an id.
  });
  return found == headings.end() ? std::nullopt : std::optional(*found);
}

}  // namespace pixstat::inline formats
