// A helper process takes the cells out of a table, and they are decoded here like any image files.
#include "core/formats/tables/table.hpp"

#include <fmt/format.h>

#include <deque>

#include "core/base/text.hpp"
#include "core/base/unit_facts.hpp"
#include "core/conventions/words.hpp"
#include "core/formats/image_file.hpp"
#include "core/formats/tables/image_mode.hpp"
#include "core/formats/tables/table_columns.hpp"
#include "core/formats/tables/table_rows.hpp"
#include "core/formats/tables/unused_list.hpp"

namespace pixstat::inline formats {
namespace {

BrokenContainer broken_table(const BadImage& error) {
  return BrokenContainer{fmt::format("cannot be read: {}", printable(trimmed(error.what())))};
}

/// Lists a piece at a time, and of that a column at a time.
class TableReader final : public Reader {
 public:
  TableReader(std::unique_ptr<TableFile> table, TableRows rows, std::vector<ChosenColumn> columns)
      : table_(std::move(table)), rows_(std::move(rows)), columns_(std::move(columns)) {}

  void narrow(const Demand& demand) override try {
    demand_ = demand;
    // Only its path tells whether a row is an image, or names a file that the scan finds anyway.
    const auto names_files = [&](const ChosenColumn& column) { return begins_with_path(*table_, column.index); };
    if (demand.decodes && std::ranges::any_of(columns_, names_files)) demand_.decodes = nullptr;
  } catch (const BadImage& error) {
    throw broken_table(error);
  }

  std::optional<Entry> next() override try {
    while (ready_.empty() && piece_ < piece_rows().size()) {
      if (!demand_.lists(piece_) || !list_more()) go_to_next_column();
    }
    if (ready_.empty()) {
      if (std::exchange(has_ended_, true)) return std::nullopt;
      std::optional<Entry> last = remark();
      table_->close();
      return last;
    }
    Entry entry = std::move(ready_.front());
    ready_.pop_front();
    return entry;
  } catch (const BadImage& error) {
    throw broken_table(error);
  }

 private:
  const std::vector<uint64_t>& piece_rows() const { return table_->description().piece_rows; }
  const TableColumn& described(const ChosenColumn& column) const { return table_->description().columns[column.index]; }
  const ChosenColumn& column() const { return columns_[column_]; }
  bool has_several_inputs() const { return std::ranges::count(columns_, false, &ChosenColumn::is_label) > 1; }

  /// The shard of the first piece makes it, and so has to know whether any other has a selected row.
  std::optional<Entry> remark() {
    if (!demand_.lists(0)) return std::nullopt;
    RowFilter& filter = rows_.filter();
    for (uint64_t piece = 0; piece < piece_rows().size() && !filter.tested_columns().empty() && !filter.has_taken();
         ++piece) {
      if (!demand_.lists(piece)) rows_.select(piece);
    }
    std::optional<Skipped> said = filter.remark();
    return said ? std::optional(Entry{"", std::move(*said), 0}) : std::nullopt;
  }

  void go_to_next_column() {
    row_ = 0;
    column_ = (column_ + 1) % columns_.size();
    if (column_ > 0) return;
    rows_before_ += piece_rows()[piece_++];
    selected_.reset();
  }

  /// The first selected row from `row` on. Null if there is none. It needs `selected_`.
  const SelectedRow* selected_from(uint64_t row) const {
    const auto found = std::ranges::lower_bound(*selected_, row, {}, &SelectedRow::number);
    return found == selected_->end() ? nullptr : &*found;
  }

  /// False at the end of the piece. A sample asks for one row at a time, unless a row may hold any number of images.
  bool list_more() {
    if (!selected_ && rows_.filter().reads_rows()) selected_ = rows_.select(piece_);
    const uint64_t rows = !selected_ ? piece_rows()[piece_] : selected_->empty() ? 0 : selected_->back().number + 1;
    if (row_ == rows) return false;
    const bool is_sampled = demand_.decodes && described(column()).depth == 0;
    if (!std::exchange(is_reading_, true) && row_ == 0) table_->start(piece_, column().index, is_sampled);
    if (selected_) row_ = selected_from(row_)->number;
    const uint64_t end_row = is_sampled ? row_ + 1 : rows;

    std::vector<TableCell> cells;
    if (std::optional<Entry> entry = is_sampled ? entry_for({row_}) : std::nullopt; entry && !demand_.decodes(*entry)) {
      ready_.push_back(std::move(*entry));
    } else {
      cells = table_->read(row_, end_row);
    }
    for (TableCell& cell : cells) add(cell);
    if (is_sampled || cells.empty()) {
      row_ = end_row;
      is_reading_ = false;
    }
    return true;
  }

  /// It stands in for the cell until it gets its content. None unless the row is selected.
  std::optional<Entry> entry_for(const CellHeader& cell) const {
    const SelectedRow* const row = selected_ ? selected_from(cell.row) : nullptr;
    if (selected_ && (row == nullptr || row->number != cell.row)) return std::nullopt;
    const auto facts = row != nullptr ? row->facts : nullptr;
    const bool is_input = has_several_inputs() && !column().is_label;
    return Entry{name_of(cell), Failed{}, piece_, is_input ? in_column(facts, described(column()).name) : facts};
  }

  /// The names pair each label with its image, as those of files would.
  std::string name_of(const CellHeader& cell) const {
    const TableColumn& own = described(column());
    std::string name = column().is_label || has_several_inputs() ? own.name + '/' : "";
    name += std::to_string(rows_before_ + cell.row);
    if (own.depth == 0) return name;
    const bool has_single_images =
        std::ranges::any_of(columns_, [&](const ChosenColumn& it) { return !it.is_label && described(it).depth == 0; });
    return has_single_images ? fmt::format("{}_{}_{}", name, find_marker(own.name).word, cell.index)
                             : fmt::format("{}_{}", name, cell.index);
  }

  void add(TableCell& cell) {
    std::optional<Entry> selected = entry_for(cell.header);
    if (!selected) return;
    Entry& entry = *selected;
    if (cell.header.content == CellHeader::Content::bytes) {
      entry.content =
          in_image_mode(image_unit(std::make_shared<MemorySource>(std::move(cell.bytes)), ""), column().mode);
    } else if (cell.header.size > 0) {
      entry.content = NamedFile{std::string(as_text(cell.bytes.bytes())), column().mode};
    } else {
      entry.content = Skipped{"null cell"};
    }
    ready_.push_back(std::move(entry));
  }

  std::unique_ptr<TableFile> table_;
  TableRows rows_;
  std::vector<ChosenColumn> columns_;
  Demand demand_{[](uint64_t /*piece*/) { return true; }};
  uint64_t piece_ = 0;
  uint64_t rows_before_ = 0;
  /// Of the piece. None where all rows count, and have no facts.
  std::optional<std::vector<SelectedRow>> selected_;
  size_t column_ = 0;
  /// The first of the rows that are being read, or else the next to read.
  uint64_t row_ = 0;
  bool is_reading_ = false;
  bool has_ended_ = false;
  std::deque<Entry> ready_;
};

/// A table without images may be the list of those beside it.
void note_if_list(const TableDescription& table, TableRows& rows, Skipped& skipped) {
  std::vector<std::string> headings;
  for (const TableColumn& column : table.columns) headings.push_back(column.name);
  rows.find_splits();
  if (const auto heading = divided_path_heading(headings, rows.filter())) {
    skipped.note = Note::splits_in_list;
    skipped.advice = {{{{"key", *heading}}, "the files that this column names"}};
  }
}

}  // namespace

bool is_table_name(std::string_view path) {
  return has_extension(path, parquet_extensions) || has_extension(path, arrow_extensions);
}

bool can_read_tables() {
  return !find_helper(arrow_helper).empty();
}

std::unique_ptr<Reader> open_table(SharedBytes file, std::string_view path, const ReadOptions& options) try {
  if (!can_read_tables()) {
    return only(
        {"",
         Failed{ProblemKind::unsupported,
                fmt::format(
                    "Parquet and Arrow need a helper program; {}, or for Parquet the wheel's extra pixstat[parquet]",
                    install_advice(arrow_helper))}});
  }
  auto table = std::make_unique<TableFile>(std::move(file));
  TableRows rows(*table, options);
  std::variant<std::vector<ChosenColumn>, Unread> choice =
      rows.is_ruled_out() ? Unread(rows.filter().remark().value()) : choose_columns(*table, options);
  if (auto* const columns = std::get_if<std::vector<ChosenColumn>>(&choice)) {
    rows.filter().require_columns(path);
    rows.find_splits();
    return std::make_unique<TableReader>(std::move(table), std::move(rows), std::move(*columns));
  }
  if (auto* const skipped = std::get_if<Skipped>(&std::get<Unread>(choice)))
    note_if_list(table->description(), rows, *skipped);
  table->close();
  return only({"", std::get<Unread>(std::move(choice))});
} catch (const BadImage& error) {
  if (error.kind() != ProblemKind::unsupported) throw broken_table(error);
  return only({"", Failed{error.kind(), error.what()}});
}

std::string arrow_id() {
  return helper_id(arrow_helper, {});
}

}  // namespace pixstat::inline formats
