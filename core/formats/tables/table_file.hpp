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
  TableRequest next_;
};

}  // namespace pixstat::inline formats
