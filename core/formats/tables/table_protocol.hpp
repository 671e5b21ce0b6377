#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

/// What pixstat-arrow is asked and what it answers, as `packed` values.
namespace pixstat::inline formats {

/// What a cell's text stands for. Flags are the numbers "true" and "false". Other cells cannot be read.
enum class CellKind : uint8_t { other, text, number, time };

/// A column of plain values, which may lie inside lists and structs. A struct of `bytes` and `path` is one column.
struct TableColumn {
  enum class Values : uint8_t { bytes, text, small_unsigned, numbers, other };

  /// With the names of the structs around it, as in "frame.image".
  std::string name;
  Values values = Values::other;
  /// How many lists lie around it.
  uint32_t depth = 0;
  /// The column's type says that each cell is an array of one shape.
  bool is_tensor = false;
  /// On average, unless they are bytes or text. Bytes of a fixed size count as that many values.
  uint64_t values_per_row = 0;
  CellKind kind = CellKind::other;

  static auto fields(auto& self) {
    return std::tie(self.name, self.values, self.depth, self.is_tensor, self.values_per_row, self.kind);
  }
};

struct TableDescription {
  std::vector<TableColumn> columns;
  /// Of each row group or record batch.
  std::vector<uint64_t> piece_rows;
  /// The JSON in which Hugging Face describes the columns, if there is any.
  std::string features;

  static auto fields(auto& self) { return std::tie(self.columns, self.piece_rows, self.features); }
};

/// What the statistics say of a column in one piece.
struct ColumnBounds {
  bool is_known = false;
  std::string low;
  std::string high;
  /// False only if it surely has neither a null nor NaN.
  bool has_nulls = true;

  static auto fields(auto& self) { return std::tie(self.is_known, self.low, self.high, self.has_nulls); }
};

struct ReadSizes {
  /// The most bytes of the file to ask for at once.
  uint64_t most = 0;
  /// How far to read ahead in a column.
  uint64_t ahead = 0;
};

struct TableRequest {
  enum class Action : uint64_t {
    open,    // The answer is a TableDescription.
    start,   // Goes to the first row of a piece of a column, and does as `resume`.
    resume,  // The answer is about a MiB of cells: each a CellHeader and its bytes. It is empty if none are left.
    close,
    bounds,  // The answer is a column's ColumnBounds for each piece.
  };

  Action action = Action::open;
  ReadSizes sizes;
  uint64_t piece = 0;
  uint64_t column = 0;
  /// The rows that are wanted, within the piece. They may not lie before those of the last request.
  uint64_t first_row = 0;
  uint64_t end_row = 0;
};

struct CellHeader {
  /// A null cell is an empty path. A number or a time comes as the bytes of its text.
  enum class Content : uint64_t { bytes, path };

  /// Within the piece.
  uint64_t row = 0;
  /// The cell's place among the row's cells, which are several in a list.
  uint64_t index = 0;
  Content content = Content::path;
  uint64_t size = 0;
};

}  // namespace pixstat::inline formats
