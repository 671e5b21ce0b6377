#include "core/dataset/lists/path_column.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/address.hpp"
#include "core/base/text.hpp"
#include "core/conventions/columns.hpp"
#include "core/conventions/words.hpp"
#include "core/dataset/lists/fields.hpp"
#include "core/dataset/lists/spelling.hpp"

namespace pixstat::inline dataset {
namespace {

using Cells = std::vector<std::string>;

/// The start of a text, and what it names.
struct Start {
  std::string text;
  Match match;
};

/// The file whose whole name the text begins with, or the folder that all of it names.
Start name_at_start(std::string_view text, Finder& finder) {
  for (std::string& name : readings_of(text)) {
    Match match = finder.by_name(name);
    // "cats 2/missing.jpg" does not mean "cats".
    if (match && (!match.is_folder || with_slashes(name) == with_slashes(unquoted(text))))
      return {std::move(name), std::move(match)};
  }
  return {};
}

/// The file whose id the text begins with.
Start id_at_start(std::string_view text, Finder& finder) {
  const std::string field = with_slashes(first_field(text));
  if (Match match = finder.by_id(field)) return {field, std::move(match)};
  // Nor does "photo 2.png" or "photo 2,cat" mean the id "photo".
  if (is_data_name(field) || text.find_first_of(column_separators) != std::string_view::npos) return {};
  for (std::string& id : readings_of(text)) {
    if (Match match = finder.by_id(id)) return {std::move(id), std::move(match)};
  }
  return {};
}

Start find_start(std::string_view text, bool tries_ids_first, char address_end, Finder& finder) {
  if (std::string address = address_at_start(text, address_end); !address.empty()) {
    Match match = finder.by_name(address);
    return {std::move(address), std::move(match)};
  }
  Start start = (tries_ids_first ? id_at_start : name_at_start)(text, finder);
  return start.match ? start : (tries_ids_first ? name_at_start : id_at_start)(text, finder);
}

bool is_file_name(const std::string& cell) {
  return is_data_name(cell) && (is_s3(cell) || cell.find("://") == std::string::npos);
}

/// Those in S3 count as paths.
bool is_fetched(const std::string& cell) {
  return is_address(cell) && !is_s3(cell);
}

bool has_label_word(std::string_view path) {
  return std::ranges::any_of(split(path, '/'), [](auto name) { return !find_marker(name).word.empty(); });
}

/// The one that most rows have.
char separator_of(const std::vector<std::string_view>& rows) {
  char best = ' ';
  ptrdiff_t most = std::ssize(rows) / 2;
  for (const char separator : column_separators) {
    const auto count = std::ranges::count_if(rows, [&](auto row) { return split_csv(row, separator).size() > 1; });
    if (count > most) std::tie(best, most) = std::pair(separator, count);
  }
  return best;
}

/// A folder does not count, since a label is often its folder's name.
bool names_a_file(const std::string& cell, Finder& finder) {
  const Match match = finder.by_name(cell);
  return (match && !match.is_folder) || (!is_data_name(cell) && finder.by_id(cell));
}

struct Column {
  size_t index = 0;
  std::string heading;
  /// Those of the first rows that are not empty.
  Cells cells;
  bool holds_file_names = false;
  bool holds_addresses = false;

  bool is_found(Finder& finder) const {
    return std::ranges::any_of(cells, [&](auto& cell) { return names_a_file(cell, finder); });
  }
  bool holds_labels() const {
    return has_label_word(heading) || (holds_file_names && std::ranges::all_of(cells, has_label_word));
  }
  /// Without a heading, ids may as well be classes or the numbers of the rows.
  bool is_sure() const { return holds_file_names || is_path_heading(heading); }
};
using Columns = std::vector<Column>;

/// The first rows of a list, as a table.
class ListHead {
 public:
  ListHead(const std::vector<std::string_view>& rows, char separator, char address_end, std::string wanted,
           const ListFile& file, Finder& finder)
      : address_end_(address_end), wanted_(std::move(wanted)), file_(file), finder_(finder) {
    std::vector<size_t> widths;
    widths.reserve(rows.size());
    for (const std::string_view row : rows) widths.push_back(rows_.emplace_back(cells_of(row, separator)).size());
    std::ranges::sort(widths);
    width_ = widths[widths.size() / 2];
    has_file_names_ = std::ranges::any_of(rows_, [](auto& row) {
      return std::ranges::any_of(row, is_file_name) || std::ranges::any_of(row, is_fetched);
    });
  }

  /// With the title above it. The header is the fullest of the rows above the files, unless it reads as the row of a
  /// file that is missing.
  size_t header_rows() const {
    auto end = rows_.begin();
    for (bool is_past = false; end != rows_.end() && !is_past && !is_file_row(*end); ++end)
      is_past = is_folder_row(*end);
    const auto header = std::ranges::max_element(rows_.begin(), end, {}, [&](const Cells& row) {
      return std::pair(std::min(row.size(), width_), has_heading(row));
    });
    const bool has_header = header != end && (width_ > 1 ? is_table_header(*header) : is_lone_header(header));
    return has_header ? static_cast<size_t>(header - rows_.begin()) + 1 : 0;
  }

  Columns columns(size_t header_rows) const {
    Cells headings = header_rows > 0 ? rows_[header_rows - 1] : Cells();
    if (headings.size() + 1 == width_) headings.insert(headings.begin(), "");  // R names no first column.
    headings.resize(std::max(headings.size(), width_));
    Columns columns;
    for (size_t i = 0; i < headings.size(); ++i) {
      Column& column = columns.emplace_back(Column{i, headings[i]});
      for (const Cells& row : std::span(rows_).subspan(header_rows)) {
        if (i < row.size() && !row[i].empty()) column.cells.push_back(row[i]);
      }
      // A later column needs a majority, since the last word of a missing "my photo.jpg" looks like a name too.
      const auto names = static_cast<size_t>(std::ranges::count_if(column.cells, is_file_name));
      column.holds_file_names = names > (i == 0 ? 0 : (rows_.size() - header_rows) / 2);
      const auto addresses = static_cast<size_t>(std::ranges::count_if(column.cells, is_fetched));
      column.holds_addresses = addresses > column.cells.size() / 2;
    }
    return columns;
  }

 private:
  /// What a row begins with is one cell if it names a file, whatever separators it holds.
  Cells cells_of(std::string_view row, char separator) const {
    row.remove_prefix(row.find_first_not_of(' '));
    const Start start = find_start(row, false, address_end_, finder_);
    Cells cells;
    for (const std::string_view field : split_csv(row, separator))
      cells.push_back(field.data() < row.data() + start.text.size() ? "" : with_slashes(unquoted(field)));
    if (start.match) cells[0] = start.text;
    while (cells.size() > 1 && cells.back().empty()) cells.pop_back();
    return cells;
  }

  bool has_wanted_heading(const Cells& row) const {
    return !wanted_.empty() && !is_number(wanted_) && std::ranges::count(row, wanted_, case_folded) > 0;
  }

  bool has_heading(const Cells& row) const {
    return has_wanted_heading(row) || std::ranges::any_of(row, is_path_heading);
  }

  bool is_folder_row(const Cells& row) const { return row.size() == 1 && finder_.by_name(row[0]).is_folder; }

  bool is_file_row(const Cells& row) const {
    if (std::ranges::any_of(row, is_data_name)) return true;
    if (finder_.is_blind() && width_ > 1 && has_file_names_) return false;  // It would find any heading.
    // CelebA's title is the number of its images, which is also the last one's id.
    const bool is_title = row.size() == 1 && width_ > 1 && has_file_names_ && is_number(row[0]);
    return !is_title && !has_wanted_heading(row) &&
           std::ranges::any_of(row, [&](auto& cell) { return names_a_file(cell, finder_); });
  }

  bool is_word(const std::string& cell) const {
    return !is_number(cell) && cell.find_first_of(has_file_names_ ? "./" : "./0123456789") == std::string::npos;
  }

  bool is_table_header(const Cells& row) const {
    const auto is_other_heading = [&](const std::string& cell) { return is_word(cell) && !finder_.by_name(cell); };
    return row.size() > 1 && (has_heading(row) || std::ranges::all_of(row, is_other_heading));
  }

  /// The heading of a list's only column may be a folder's name too, as "images" is.
  bool is_lone_header(std::vector<Cells>::const_iterator row) const {
    if (has_wanted_heading(*row)) return true;
    const std::string& word = row->front();
    const bool reads_as_header = has_heading(*row) || (has_file_names_ && is_word(word));
    if (!reads_as_header || !has_extension(file_.label(), ".csv .tsv") || row + 1 == rows_.end()) return false;
    if (!is_folder_row(*row)) return true;
    if (is_folder_row(row[1])) return false;
    if (!has_file_names_ || ('/' + row[1].front()).find('/' + word + '/') != std::string::npos) return true;
    throw file_.refusal(
        fmt::format("begins with {0}, which may be a header or a folder; remove the one, or write {0}/ for the other",
                    printable(word)));
  }

  char address_end_;
  std::string wanted_;
  const ListFile& file_;
  Finder& finder_;
  std::vector<Cells> rows_;
  /// How many cells most rows have.
  size_t width_ = 0;
  bool has_file_names_ = false;
};

/// At least one.
Columns fitting_columns(const Columns& all, Finder& finder) {
  Columns fitting;
  std::ranges::copy_if(all, std::back_inserter(fitting), &Column::holds_file_names);
  const auto leads_to_images = [&](const Column& column) { return !column.holds_labels() && column.is_found(finder); };
  if (std::ranges::none_of(fitting, leads_to_images))
    std::ranges::copy_if(all, std::back_inserter(fitting), leads_to_images);
  if (std::ranges::any_of(fitting, [](const Column& column) { return column.is_sure() && !column.holds_labels(); }))
    std::erase_if(fitting, std::mem_fn(&Column::holds_labels));
  const auto headed = std::ranges::find_if(all, &Column::is_sure);
  const Column& expected = headed != all.end() ? *headed : all[0];
  if (fitting.empty() || (fitting.size() == 1 && !fitting[0].is_sure() && fitting[0].index != expected.index))
    fitting.insert(fitting.begin(), expected);
  return fitting;
}

/// A table often says where its images came from, so addresses come second, unless the user has asked for them.
Columns likeliest_columns(const Columns& all, Finder& finder) {
  Columns addresses;
  Columns paths;
  std::ranges::partition_copy(all, std::back_inserter(addresses), std::back_inserter(paths), &Column::holds_addresses);
  if (addresses.empty()) return fitting_columns(all, finder);
  if (!paths.empty() && !finder.permit().fetches) {
    Columns fitting = fitting_columns(paths, finder);
    std::erase_if(fitting, [&](const Column& column) { return !column.is_found(finder); });
    if (!fitting.empty()) return fitting;
  }
  const auto drop_unless_all = [&](auto is_worse) {
    if (!std::ranges::all_of(addresses, is_worse)) std::erase_if(addresses, is_worse);
  };
  drop_unless_all([](const Column& column) {
    return std::ranges::none_of(column.cells, [](auto& cell) { return is_data_name(shown_address(cell)); });
  });
  drop_unless_all([](const Column& column) { return has_label_word(column.heading); });
  return addresses;
}

/// `name` is a heading with its case folded, or a number.
Columns columns_named(const std::string& name, Columns all) {
  std::erase_if(all, [&](const Column& column) {
    return (is_number(name) ? std::to_string(column.index + 1) : case_folded(column.heading)) != name;
  });
  return all;
}

Error question_about(const ListFile& file, std::string_view fault, const Columns& columns) {
  constexpr size_t shown_columns = 12;
  constexpr size_t shown_bytes = 60;
  std::vector<Advice> choices;
  for (const Column& column : std::span(columns).first(std::min(columns.size(), shown_columns))) {
    const std::string& heading = column.heading;
    const bool has_name =
        !heading.empty() && !is_number(heading) && columns_named(case_folded(heading), columns).size() == 1;
    choices.push_back({{{"list_column", has_name ? heading : std::to_string(column.index + 1)}},
                       printable(column.cells.empty() ? "" : without_secrets(column.cells[0]).substr(0, shown_bytes))});
  }
  return {Failure::data, file.refusal(fault).what(), std::move(choices)};
}

}  // namespace

std::string_view PathColumn::text_in(std::string_view row) const {
  if (index == 0 && !is_one_field) return first_field(trimmed(row)).empty() ? "" : trimmed(row);
  const CsvFields fields = split_csv(row, separator);
  if (index >= fields.size() || inside_quotes(fields[index]).empty()) return {};
  return trimmed(is_one_field ? fields[index] : row.substr(static_cast<size_t>(fields[index].data() - row.data())));
}

CsvFields PathColumn::fields_in(std::string_view row) const {
  CsvFields fields = split_csv(row, separator);
  if (index > 0 || is_one_field || fields.size() <= headings.size()) return fields;
  // A path at the start of a row may hold separators, and then ends in a later field.
  const auto end = fields.end() - std::ssize(headings) + (headings.empty() ? 0 : 1);
  const auto last = std::find_if(fields.begin(), end, [](auto field) { return is_data_name(inside_quotes(field)); });
  if (last == end) return fields;
  *last = {fields[0].begin(), last->end()};
  fields.erase(fields.begin(), last);
  return fields;
}

Match PathColumn::find(std::string_view text, Finder& finder) const {
  // Looking for an id lists a folder, which a comment is not worth.
  return (is_comment(text) && !holds_ids ? name_at_start(text, finder)
                                         : find_start(text, holds_ids, address_end, finder))
      .match;
}

PathColumn choose_path_column(std::deque<std::string>& rows, bool is_table, const std::string& wanted,
                              const ListFile& file, Finder& finder) {
  std::vector<std::string_view> table;
  std::ranges::copy_if(rows, std::back_inserter(table), std::not_fn(is_comment));
  if (table.empty()) return {};
  const char separator = is_table ? '\t' : separator_of(table);
  // Addresses have commas too, so a plain list of them is not taken for a table.
  const bool has_columns = has_extension(file.label(), ".csv .tsv") || !is_address(trimmed(table.front()));
  const char address_end = has_columns ? separator : ' ';
  const ListHead head(table, separator, address_end, case_folded(wanted), file, finder);
  const size_t header_rows = is_table ? 1 : head.header_rows();
  for (size_t i = 0; i < header_rows; ++i) rows.erase(std::ranges::find_if_not(rows, is_comment));

  const Columns all = head.columns(header_rows);
  // A manifest's samples may be named like its paths.
  const bool is_manifest =
      !columns_named(std::string(manifest_heading), all).empty() && !columns_named("path", all).empty();
  const std::string heading = wanted.empty() && is_manifest ? "path" : case_folded(wanted);
  const Columns fitting = heading.empty() ? likeliest_columns(all, finder) : columns_named(heading, all);
  if (fitting.empty()) throw question_about(file, fmt::format("has no column '{}'", printable(wanted)), all);
  if (fitting.size() > 1) throw question_about(file, "may have its paths in several columns", fitting);
  const Column& column = fitting[0];
  const auto is_id = [&](auto& cell) { return !is_data_name(cell) && !finder.by_name(cell) && finder.by_id(cell); };
  Cells headings;
  for (const Column& each : all) headings.push_back(each.heading);
  return {.separator = separator,
          .index = column.index,
          .is_one_field = separator != ' ' && (column.index > 0 || !heading.empty()),
          .holds_ids = !column.holds_file_names && std::ranges::any_of(column.cells, is_id),
          .is_found = column.holds_addresses ? finder.permit().allows(column.cells[0]) : column.is_found(finder),
          .headings = std::move(headings),
          .address_end = address_end};
}

}  // namespace pixstat::inline dataset
