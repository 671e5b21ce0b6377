#include "core/dataset/lists/row_list.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/base/advice.hpp"
#include "core/base/text.hpp"
#include "core/dataset/lists/fields.hpp"
#include "core/dataset/lists/spelling.hpp"
#include "core/formats/registry.hpp"

namespace pixstat::inline dataset {
namespace {

std::string as_tabbed_row(std::vector<std::string> cells, size_t width) {
  cells.resize(width);
  for (std::string& cell : cells) cell = csv_quoted(cell.find('\0') == std::string::npos ? cell : "");
  return fmt::format("{}", fmt::join(cells, "\t"));
}

}  // namespace

RowList::RowList(ListFile file, const std::string& start, const ListContext& context)
    : ListedFeed(context, {start, "", "JPEGImages", "JpegImages", "jpegimages", "JPEGIMAGES"}),
      file_(std::move(file)) {}

void RowList::choose_column(std::deque<std::string>& rows) {
  choose(rows, /*is_table=*/false);
}

void RowList::choose_column(const std::vector<std::string>& headings,
                            const std::vector<std::vector<std::string>>& rows) {
  if (headings.empty()) throw file_.refusal("has no column that could hold paths");
  std::deque<std::string> texts{as_tabbed_row(headings, headings.size())};
  for (const auto& row : rows) texts.push_back(as_tabbed_row(row, headings.size()));
  choose(texts, /*is_table=*/true);
}

void RowList::choose(std::deque<std::string>& rows, bool is_table) {
  std::deque<std::string> all = rows;
  column_ = choose_path_column(rows, is_table, context().column, file_, finder());
  if (column_->is_found) return;
  if (context().container) {
    finder().start_also_in(plain_name(*context().container));  // Any name seems to be there, so that tells no more.
  } else if (finder().widen(context().own_folder, name_in(file_.label()))) {
    rows = std::move(all);
    column_ = choose_path_column(rows, is_table, context().column, file_, finder());
  }
}

void RowList::add_text(const std::string& text) {
  if (is_plain(text)) {
    add_file(text);
  } else if (Match match = column_->find(text, finder())) {
    add(std::move(match));
  } else {
    const std::string name = missing_name(text);
    if (!is_utf8(name)) throw file_.not_utf8(name);
    add_missing(name);
  }
}

void RowList::add_cell(const std::string& cell, uint64_t row) {
  if (cell.empty() || cell.find('\0') != std::string::npos) {
    add_problem(fmt::format("{} (a row)", row), "it has no path in the column " + column_->headings[column_->index]);
  } else {
    const bool is_one_field = cell.find_first_of(label_separators) == std::string::npos && !cell.starts_with('"');
    add_text(is_one_field ? cell : csv_quoted(cell));
  }
}

void RowList::finish(const RowFilter& filter) {
  if (filter.has_refused_all()) {
    throw Error(Failure::data,
                fmt::format("the option 'where' selects nothing in the list {}; {}", printable(file_.label()),
                            filter.refused_values()),
                {without_option("where")});
  }
  if (auto remark = filter.remark()) add_remark(name_in(file_.label()), std::move(*remark));
}

bool RowList::is_plain(const std::string& text) {
  return text.find_first_of(label_separators) == std::string::npos && text.find_first_of("\"\\") == std::string::npos &&
         is_image_name(text) && column_->is_found && finder().is_plain(text);
}

std::string RowList::missing_name(std::string_view text) const {
  if (std::string address = address_at_start(text, column_->address_end); !address.empty()) return address;
  const std::vector<std::string> names = readings_of(text);
  const auto name = std::find_if(names.rbegin(), names.rend(), is_data_name);
  return name != names.rend() && !column_->holds_ids ? *name : first_field(text);
}

}  // namespace pixstat::inline dataset
