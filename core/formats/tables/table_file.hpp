#pragma once

#include "core/formats/helper/helper.hpp"
#include "core/formats/tables/table_protocol.hpp"

namespace pixstat::inline formats {

inline constexpr HelperProgram arrow_helper{"pixstat-arrow", "Apache Arrow"};

struct TableCell {
  CellHeader header;
  Buffer bytes;
};

/// A table that a helper process has open. Calls throw BadImage.
class TableFile {
 public:
  explicit TableFile(SharedBytes file);

  const TableDescription& description() const { return description_; }

  /// For each piece.
  std::vector<ColumnBounds> bounds_of(uint64_t column);
  /// Says that no row of the piece is selected, so that it is not even probed.
  void rule_out(uint64_t piece) { wanted_rows_.at(piece) = 0; }
  /// All rows of the piece, unless it is ruled out.
  uint64_t wanted_rows(uint64_t piece) const { return wanted_rows_.at(piece); }

  /// Goes to the first row of a piece. With `is_sparse`, most of it will not be needed.
  void start(uint64_t piece, uint64_t column, bool is_sparse);
  /// The next few cells of these rows of the piece; none if there are no more. Earlier rows are passed over for good.
  std::vector<TableCell> read(uint64_t first_row, uint64_t end_row);
  /// Frees the helper's memory.
  void close();

 private:
  ReadSizes read_sizes(bool is_sparse) const;

  SharedBytes file_;
  HelperSession helper_;
  TableDescription description_;
  std::vector<uint64_t> wanted_rows_;
  TableRequest next_;
};

}  // namespace pixstat::inline formats
