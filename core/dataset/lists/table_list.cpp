#include "core/dataset/lists/table_list.hpp"

#include "core/base/text.hpp"
#include "core/dataset/lists/row_list.hpp"
#include "core/formats/tables/table.hpp"
#include "core/formats/tables/table_columns.hpp"
#include "core/formats/tables/table_rows.hpp"

namespace pixstat::inline dataset {
namespace {

/// Holds the paths of one piece at a time.
class TableList final : public RowList {
 public:
  TableList(ListFile list, const std::string& start, const ListContext& context)
      : RowList(std::move(list), start, context) {}

 private:
  bool read_entry() override try {
    if (!table_) begin();
    while (next_ == selected_.size() && piece_ < table_->description().piece_rows.size()) read_piece();
    if (next_ == selected_.size()) {
      table_->close();
      finish(rows_->filter());
      return false;
    }
    const SelectedRow& row = selected_[next_++];
    describe_next(row.facts);
    add_cell(paths_[row.number], first_row_ + row.number);
    return true;
  } catch (const BadImage& error) {
    throw file().refusal("cannot be read: " + printable(trimmed(error.what())));
  }

  void begin() {
    if (!can_read_tables())
      throw file().refusal("is a table that this build of pixstat cannot read; " + install_advice(arrow_helper));
    table_.emplace(file().whole());
    rows_.emplace(*table_, context().selection.reading);
    rows_->filter().pass_on_other_names();
    if (rows_->is_ruled_out()) return;
    rows_->find_splits();

    std::vector<size_t> indexes;
    std::vector<std::string> headings;
    std::vector<std::vector<std::string>> first;
    for (size_t i = 0; i < table_->description().columns.size(); ++i) {
      if (!may_name_files(i)) continue;
      indexes.push_back(i);
      headings.push_back(table_->description().columns[i].name);
      std::vector<std::string> cells = rows_->first_cells(i);
      first.resize(cells.size());
      for (size_t row = 0; row < cells.size(); ++row) first[row].push_back(std::move(cells[row]));
    }
    choose_column(headings, first);
    path_column_ = indexes[column()->index];
  }

  bool may_name_files(size_t index) {
    const TableColumn& own = table_->description().columns[index];
    if (own.depth > 0) return false;
    return own.values == TableColumn::Values::bytes ? begins_with_path(*table_, index) : own.kind != CellKind::other;
  }

  void read_piece() {
    if (piece_ > 0) first_row_ += table_->description().piece_rows[piece_ - 1];
    // The paths come first, since reading them shows that the piece has as many rows as it claims.
    paths_ = rows_->cells_of(piece_, path_column_);
    selected_ = rows_->select(piece_++);
    next_ = 0;
  }

  std::optional<TableFile> table_;
  std::optional<TableRows> rows_;
  size_t path_column_ = 0;
  /// The next one to read.
  uint64_t piece_ = 0;
  uint64_t first_row_ = 0;
  std::vector<std::string> paths_;
  std::vector<SelectedRow> selected_;
  size_t next_ = 0;
};

}  // namespace

std::unique_ptr<Feed> read_table_list(ListFile file, const std::string& start, const ListContext& context) {
  return std::make_unique<TableList>(std::move(file), start, context);
}

}  // namespace pixstat::inline dataset
