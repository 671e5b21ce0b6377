#pragma once

#include <mutex>

#include "core/formats/tables/table_columns.hpp"

namespace pixstat::inline formats {

/// One of the chosen columns, in one piece.
struct TablePart {
  uint64_t piece = 0;
  uint64_t rows_before = 0;
  size_t column = 0;
};

/// Makes entries of a table's cells. Any thread may call it.
class TableEntries {
 public:
  TableEntries(SharedBytes file, std::vector<TableColumn> described, std::vector<ChosenColumn> columns)
      : file_(std::move(file)), described_(std::move(described)), columns_(std::move(columns)) {}
  TableEntries(const TableEntries&) = delete;
  TableEntries& operator=(const TableEntries&) = delete;
  ~TableEntries();

  const ByteSource& file() const { return *file_; }
  const std::vector<ChosenColumn>& columns() const { return columns_; }
  const TableColumn& described(const ChosenColumn& column) const { return described_[column.index]; }

  /// It stands in for the cell until it gets its content. `facts` are its row's, and may be null.
  Entry entry_for(const TablePart& part, const CellHeader& cell, const std::shared_ptr<const UnitFacts>& facts) const;
  void add_content(const TablePart& part, TableCell& cell, Entry& entry) const;
  /// All its cells, through a helper process that no other thread is using. Throws BadImage.
  std::vector<Entry> read(const TablePart& part);

 private:
  bool has_several_inputs() const { return std::ranges::count(columns_, false, &ChosenColumn::is_label) > 1; }
  std::string name_of(const TablePart& part, const CellHeader& cell) const;
  std::unique_ptr<TableFile> idle_table();

  SharedBytes file_;
  std::vector<TableColumn> described_;
  std::vector<ChosenColumn> columns_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<TableFile>> idle_;
};

}  // namespace pixstat::inline formats
