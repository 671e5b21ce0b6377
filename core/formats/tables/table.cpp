// A helper process takes the cells out of a table, and they are decoded here like any image files.
#include "core/formats/tables/table.hpp"

#include <fmt/format.h>

#include <deque>
#include <numeric>

#include "core/base/path.hpp"
#include "core/base/text.hpp"
#include "core/formats/tables/table_entries.hpp"
#include "core/formats/tables/table_rows.hpp"
#include "core/formats/tables/unused_list.hpp"

namespace pixstat::inline formats {
namespace {

constexpr uint64_t min_shared_table_bytes = uint64_t{32} << 20;
constexpr uint64_t max_run_bytes = uint64_t{4} << 20;
constexpr uint64_t max_run_rows = 2048;

BrokenContainer broken_table(const BadImage& error) {
  return BrokenContainer{fmt::format("cannot be read: {}", printable(trimmed(error.what())))};
}

/// Lists a piece at a time, and of that a column at a time.
class TableReader final : public Reader {
 public:
  TableReader(std::unique_ptr<TableFile> table, TableRows rows, std::shared_ptr<TableEntries> entries)
      : table_(std::move(table)), rows_(std::move(rows)), entries_(std::move(entries)) {}

  void narrow(const Demand& demand) override try {
    demand_ = demand;
    // Only its path tells whether a row is an image, or names a file that the scan finds anyway.
    const auto names_files = [&](const ChosenColumn& column) { return begins_with_path(*table_, column.index); };
    if (demand.decodes && std::ranges::any_of(entries_->columns(), names_files)) demand_.decodes = nullptr;
  } catch (const BadImage& error) {
    throw broken_table(error);
  }

  std::optional<Entry> next() override try {
    while (ready_.empty() && part_.piece < piece_rows().size()) {
      if (!demand_.lists(part_.piece) || !list_more()) go_to_next_column();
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

  std::optional<Run<Entry>> next_run(size_t /*wanted*/, const TakesMember& /*takes*/) override try {
    if (rows_.filter().reads_rows()) return std::nullopt;
    if (ready_.empty() && is_reading_) list_more();
    if (ready_.empty() && row_ > 0) go_to_next_column();
    if (!ready_.empty() || part_.piece == piece_rows().size() || !is_light(part_.piece)) return std::nullopt;
    const auto read = [entries = entries_, part = part_] {
      try {
        return entries->read(part);
      } catch (const BadImage& error) {
        throw broken_table(error);
      }
    };
    Run<Entry> run{piece_rows()[part_.piece], read};
    go_to_next_column();
    return run;
  } catch (const BadImage& error) {
    throw broken_table(error);
  }

 private:
  const std::vector<uint64_t>& piece_rows() const { return table_->description().piece_rows; }
  const ChosenColumn& column() const { return entries_->columns()[part_.column]; }

  /// Whether a worker should read the piece. It holds all of it, and the helper that it starts must pay for itself.
  bool is_light(uint64_t piece) const {
    const uint64_t bytes = entries_->file().size();
    const uint64_t rows = piece_rows()[piece];
    return entries_->file().seeks_quickly() && bytes >= min_shared_table_bytes && rows <= max_run_rows &&
           bytes / std::max<uint64_t>(all_rows_, 1) * rows <= max_run_bytes;
  }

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
    part_.column = (part_.column + 1) % entries_->columns().size();
    if (part_.column > 0) return;
    part_.rows_before += piece_rows()[part_.piece++];
    selected_.reset();
  }

  /// The first selected row from `row` on. Null if there is none. It needs `selected_`.
  const SelectedRow* selected_from(uint64_t row) const {
    const auto found = std::ranges::lower_bound(*selected_, row, {}, &SelectedRow::number);
    return found == selected_->end() ? nullptr : &*found;
  }

  /// False at the end of the piece. A sample asks for one row at a time, unless a row may hold any number of images.
  bool list_more() {
    if (!selected_ && rows_.filter().reads_rows()) selected_ = rows_.select(part_.piece);
    const uint64_t rows = !selected_           ? piece_rows()[part_.piece]
                          : selected_->empty() ? 0
                                               : selected_->back().number + 1;
    if (row_ == rows) return false;
    const bool is_sampled = demand_.decodes && entries_->described(column()).depth == 0;
    if (!std::exchange(is_reading_, true) && row_ == 0) table_->start(part_.piece, column().index, is_sampled);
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

  /// None unless the row is selected.
  std::optional<Entry> entry_for(const CellHeader& cell) const {
    const SelectedRow* const row = selected_ ? selected_from(cell.row) : nullptr;
    if (selected_ && (row == nullptr || row->number != cell.row)) return std::nullopt;
    return entries_->entry_for(part_, cell, row != nullptr ? row->facts : nullptr);
  }

  void add(TableCell& cell) {
    if (std::optional<Entry> entry = entry_for(cell.header))
      entries_->add_content(part_, cell, ready_.emplace_back(std::move(*entry)));
  }

  std::unique_ptr<TableFile> table_;
  TableRows rows_;
  std::shared_ptr<TableEntries> entries_;
  uint64_t all_rows_ = std::accumulate(piece_rows().begin(), piece_rows().end(), uint64_t{0});
  Demand demand_{[](uint64_t /*piece*/) { return true; }};
  TablePart part_;
  /// Of the piece. None where all rows count, and have no facts.
  std::optional<std::vector<SelectedRow>> selected_;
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
    return only({"", Failed{ProblemKind::unsupported,
                            "this build of pixstat cannot read Parquet or Arrow; " + install_advice(arrow_helper)}});
  }
  auto table = std::make_unique<TableFile>(file);
  TableRows rows(*table, options);
  std::variant<std::vector<ChosenColumn>, Unread> choice =
      rows.is_ruled_out() ? Unread(rows.filter().remark().value()) : choose_columns(*table, options);
  if (auto* const columns = std::get_if<std::vector<ChosenColumn>>(&choice)) {
    rows.filter().require_columns(path);
    rows.find_splits();
    auto entries = std::make_shared<TableEntries>(std::move(file), table->description().columns, std::move(*columns));
    return std::make_unique<TableReader>(std::move(table), std::move(rows), std::move(entries));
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
