#include "core/dataset/lists/path_column.hpp"

#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "core/conventions/words.hpp"
#include "core/dataset/lists/fields.hpp"

namespace pixstat::inline dataset {
namespace {

/// What the first rows show of one column.
struct ColumnEvidence {
  PathColumn column;
  std::string heading;
  /// Rows that name a file in whole, by its id, or that only look as if they named one.
  size_t names = 0;
  size_t ids = 0;
  size_t lookalikes = 0;
  std::set<std::string> files;

  void add(const std::string& field, const Match& by_name, const Match& by_id) {
    if (by_name || by_id) files.insert((by_name ? by_name : by_id).paths.front());
    names += by_name ? 1 : 0;
    ids += by_id ? 1 : 0;
    lookalikes += is_data_name(field) ? 1 : 0;
  }

  /// With those that are missing, where names show that.
  size_t file_count() const { return names > ids ? std::max(names, lookalikes) : files.size(); }

  bool is_found() const { return !files.empty() || (ids > 0 && rank_of_heading(heading) > 0); }

  bool is_of_labels() const {
    const auto has_marker = [](std::string_view path) {
      return std::ranges::any_of(split(path, '/'), [](auto name) { return !find_marker(name).word.empty(); });
    };
    return has_marker(heading) || (!files.empty() && std::ranges::all_of(files, has_marker));
  }
};

using RowFields = std::vector<std::vector<std::string_view>>;

/// The first row with a heading for paths, if it comes before all rows with a file's name. Null if there is none.
const std::vector<std::string_view>* header_among(const RowFields& rows) {
  for (const auto& fields : rows) {
    if (std::ranges::any_of(fields, [](auto field) { return is_data_name(unquoted(field)); })) break;
    if (fields.size() > 1 && std::ranges::any_of(fields, [](auto field) { return rank_of_heading(field) > 0; }))
      return &fields;
  }
  return nullptr;
}

size_t usual_length(const RowFields& rows) {
  std::vector<size_t> lengths;
  for (const auto& fields : rows) lengths.push_back(fields.size());
  std::ranges::sort(lengths);
  return lengths[lengths.size() / 2];
}

/// The first column, where a path may hold any separator.
ColumnEvidence first_column(const std::vector<std::string_view>& rows, Finder& finder) {
  ColumnEvidence evidence;
  for (const std::string_view row : rows) {
    const std::string_view text = evidence.column.text_in(row);
    const Match by_name = find_name_in(text, finder);
    evidence.add(first_field(text, column_separators), by_name, by_name ? Match() : find_id_in(text, finder));
  }
  return evidence;
}

ColumnEvidence later_column(const RowFields& rows, const PathColumn& column, Finder& finder) {
  ColumnEvidence evidence{column};
  for (const auto& fields : rows) {
    const std::string field = column.index < fields.size() ? with_slashes(unquoted(fields[column.index])) : "";
    if (field.empty()) continue;
    Match by_name = finder.by_name(field);
    if (by_name.is_folder) by_name = {};  // A label is often its folder's name.
    evidence.add(field, by_name, by_name || column.separator == ' ' ? Match() : finder.by_id(field));
  }
  // A label such as 1 may be an id by chance, and the last word of a name may be another name.
  const bool is_by_chance = (evidence.names == 0 || column.separator == ' ') && 2 * evidence.files.size() < rows.size();
  if (is_by_chance && column.separator == ' ') return {column};
  if (is_by_chance) evidence.files.clear();
  return evidence;
}

void add_later_columns(const std::vector<std::string_view>& rows, char separator, Finder& finder,
                       std::vector<ColumnEvidence>& columns) {
  RowFields fields;
  for (const std::string_view row : rows) fields.push_back(fields_of(row, separator));
  const size_t length = usual_length(fields);
  const auto* const header = header_among(fields);
  if (header != nullptr && columns[0].heading.empty()) columns[0].heading = unquoted(header->front());
  for (size_t index = 1; index < length; ++index) {
    ColumnEvidence evidence = later_column(fields, {separator, index, length}, finder);
    if (header != nullptr && index < header->size()) evidence.heading = unquoted((*header)[index]);
    if (evidence.names + evidence.ids + evidence.lookalikes > 0 || rank_of_heading(evidence.heading) > 0)
      columns.push_back(std::move(evidence));
  }
}

}  // namespace

std::string_view PathColumn::text_in(std::string_view row) const {
  if (index == 0) return first_field(trimmed(row), column_separators).empty() ? std::string_view() : trimmed(row);
  const std::vector<std::string_view> fields = fields_of(row, separator);
  auto field = fields.begin() + static_cast<ptrdiff_t>(std::min(index, fields.size()));
  if (fields.size() != row_length && !holds_ids && (field == fields.end() || !is_data_name(unquoted(*field)))) {
    // A separator too many or too few has moved the path.
    const auto moved = std::ranges::find_if(fields, [](auto other) { return is_data_name(unquoted(other)); });
    if (moved != fields.end()) field = moved;
  }
  if (field == fields.end() || unquoted(*field).empty()) return {};
  return trimmed(row.substr(static_cast<size_t>(field->data() - row.data())));
}

PathColumn choose_path_column(const std::deque<std::string>& rows, Finder& finder) {
  std::vector<std::string_view> data;
  std::ranges::copy_if(rows, std::back_inserter(data), [](auto& row) { return !is_comment(row); });
  if (data.empty()) return {};
  std::vector<ColumnEvidence> columns{first_column(data, finder)};
  for (const char separator : column_separators) add_later_columns(data, separator, finder, columns);
  if (columns.size() == 1 && columns[0].files.empty()) add_later_columns(data, ' ', finder, columns);

  size_t most_files = 0;
  for (const ColumnEvidence& column : columns) most_files = std::max(most_files, column.file_count());
  const auto merit = [&](const ColumnEvidence& column) {
    // Images that are missing must not give way to their masks.
    const bool has_names = column.names > column.ids;
    const bool has_images = column.is_found() && !column.is_of_labels();
    return std::tuple(has_images, has_images && has_names, column.lookalikes > 0 && !column.is_of_labels(),
                      column.is_found(), 2 * column.file_count() > most_files,
                      has_names ? 0 : rank_of_heading(column.heading));
  };
  const ColumnEvidence& best = *std::ranges::max_element(columns, {}, merit);  // The first of equals.
  PathColumn column = best.column;
  column.holds_ids = best.names <= best.ids && best.lookalikes <= best.ids / 2;
  column.is_found = best.is_found();
  return column;
}

Match find_name_in(std::string_view text, Finder& finder) {
  for (const std::string& name : readings_of(text)) {
    Match match = finder.by_name(name);
    // "cats 2/missing.jpg" does not mean "cats".
    if (match && (!match.is_folder || with_slashes(name) == with_slashes(unquoted(text)))) return match;
  }
  return {};
}

Match find_id_in(std::string_view text, Finder& finder) {
  const std::string field = with_slashes(first_field(text, column_separators));
  if (Match match = finder.by_id(field)) return match;
  // Nor does "photo 2.png" or "photo 2,cat" mean the id "photo".
  if (is_data_name(field) || text.find_first_of(column_separators) != std::string_view::npos) return {};
  for (const std::string& id : readings_of(text)) {
    if (Match match = finder.by_id(id)) return match;
  }
  return {};
}

int rank_of_heading(std::string_view heading) {
  const std::string text = lower_case(unquoted(heading));
  if (text.find_first_of("0123456789/\\") != std::string::npos || is_data_name(text)) return 0;
  for (const std::string_view word : {"path", "file", "image", "img"}) {
    if (text.find(word) != std::string::npos) return 2;
  }
  return text.ends_with("id") || text.starts_with("id") || text.ends_with("name") ? 1 : 0;
}

}  // namespace pixstat::inline dataset
