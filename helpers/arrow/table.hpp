#pragma once

#include <arrow/type_fwd.h>

#include <optional>

#include "helpers/arrow/input.hpp"

namespace pixstat {

/// A field without children.
struct Leaf {
  /// The leaf's place among all leaves, depth first, by which Parquet knows it.
  int number = 0;
  /// The place of each field on the way to it, from the schema down, by which Arrow knows it.
  std::vector<int> path;
};

/// The place of one value: a row, or an element of a row's list.
struct Slot {
  uint64_t row = 0;
  std::optional<std::string_view> value;
};

/// Goes through a leaf in one piece. Numbers and times come as text.
class LeafReader {
 public:
  virtual ~LeafReader() = default;
  /// The value is valid until the next call.
  virtual std::optional<Slot> next() = 0;
};

class Table {
 public:
  virtual ~Table() = default;
  /// The table must outlive the reader.
  virtual std::unique_ptr<LeafReader> read(size_t piece, const Leaf& leaf) = 0;
  /// Of a piece, with the nulls.
  virtual uint64_t count_values(size_t piece, const Leaf& leaf) = 0;
  virtual ColumnBounds bounds_of(size_t /*piece*/, const Leaf& /*leaf*/, CellKind /*kind*/) { return {}; }

  std::shared_ptr<arrow::Schema> schema;
  std::vector<uint64_t> piece_rows;
  std::string features;
};

/// `input` must outlive the table.
std::unique_ptr<Table> open_parquet_table(const Input& input);
std::unique_ptr<Table> open_ipc_table(const Input& input);

struct Column {
  TableColumn described;
  Leaf leaf;
  bool holds_paths = false;
  /// This one is read where `leaf` is null.
  std::optional<Leaf> path_leaf;
};

std::vector<Column> columns_of(Table& table);

}  // namespace pixstat
