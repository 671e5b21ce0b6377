#pragma once

#include <optional>

#include "helpers/arrow/input.hpp"
#include "core/formats/tables/table_protocol.hpp"

namespace arrow {
class DataType;
class Schema;
}  // namespace arrow

// A leaf is a field without children. Parquet and Arrow both store them in the order of a walk, depth first.
namespace pixstat {

/// The place of one value: a row, or an element of a row's list.
struct Slot {
  uint64_t row = 0;
  bool has_value = false;
};

/// Goes through a leaf of bytes or text in one piece.
class LeafReader {
 public:
  virtual ~LeafReader() = default;
  virtual std::optional<Slot> next() = 0;
  /// That of the last slot, which must have one. A value that is not asked for may never be read.
  virtual void append_value(std::string& to) = 0;
};

class Table {
 public:
  virtual ~Table() = default;
  virtual std::unique_ptr<LeafReader> read(uint64_t piece, size_t leaf) const = 0;
  /// Of a piece, with the nulls.
  virtual uint64_t count_values(uint64_t piece, size_t leaf) const = 0;

  std::shared_ptr<arrow::Schema> schema;
  std::vector<uint64_t> piece_rows;
  std::string features;
};

/// `input` must outlive the table.
std::unique_ptr<Table> open_parquet_table(const Input& input);
std::unique_ptr<Table> open_ipc_table(const Input& input);

/// Of a footer, or of the metadata before a record batch.
void check_metadata_size(uint64_t bytes);

/// An extension type's storage, and any other type itself.
const arrow::DataType& storage_of(const arrow::DataType& type);

struct Column {
  TableColumn described;
  size_t leaf = 0;
  bool holds_paths = false;
  /// It is read where `leaf` is null.
  std::optional<size_t> path_leaf;
};

std::vector<Column> columns_of(const Table& table);

}  // namespace pixstat
