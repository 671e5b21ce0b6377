#pragma once

#include "core/formats/tables/row_filter.hpp"
#include "core/formats/tables/table_file.hpp"

namespace pixstat::inline formats {

struct SelectedRow {
  /// Within its piece.
  uint64_t number = 0;
  std::shared_ptr<const UnitFacts> facts;
};

/// Applies a RowFilter to a Parquet or an Arrow file, and reads only the columns that it needs. Calls throw BadImage.
class TableRows {
 public:
  /// Tells `table`, which must outlive it, which pieces the statistics rule out. Throws Error.
  TableRows(TableFile& table, const ReadOptions& options);

  RowFilter& filter() { return filter_; }
  /// Whether the statistics leave no row.
  bool is_ruled_out() const { return filter_.has_refused_all() && !first_piece(); }
  /// Comes before `select`.
  void find_splits();
  std::vector<SelectedRow> select(uint64_t piece);

  /// The texts of a column that has one cell in each row, up to `end_row`.
  std::vector<std::string> cells_of(uint64_t piece, size_t column, uint64_t end_row = UINT64_MAX);
  /// The same for the first rows of the pieces that are not ruled out.
  std::vector<std::string> first_cells(size_t column);

 private:
  std::optional<uint64_t> first_piece() const;

  TableFile& table_;
  RowFilter filter_;
};

}  // namespace pixstat::inline formats
