// The helper program that takes cells out of Parquet and Arrow files. It has one table open at a time.
#include <arrow/buffer.h>
#include <parquet/exception.h>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/packing.hpp"
#include "helpers/arrow/table.hpp"
#include "helpers/serve/serve.hpp"

namespace pixstat {
namespace {

constexpr size_t answer_bytes = size_t{1} << 20;
constexpr uint64_t max_cell_bytes = limits::decoder_bytes / 2;

/// Goes through a column in one piece. Where a cell has no bytes, it looks for a path.
class CellCursor {
 public:
  CellCursor(Table& table, uint64_t piece, const Column& column)
      : table_(table), piece_(piece), column_(column), values_(table.read(piece, column.leaf)) {}

  std::string read(uint64_t first_row, uint64_t end_row) {
    std::string answer;
    answer.reserve(2 * answer_bytes);
    for (; answer.size() < answer_bytes; slot_.reset()) {
      if (!slot_ && !advance()) break;
      if (slot_->row >= end_row) break;
      if (slot_->row >= first_row) append_cell(answer);
    }
    return answer;
  }

 private:
  bool advance() {
    slot_ = values_->next();
    if (!slot_) return false;
    index_ = slots_++ > 0 && slot_->row == last_row_ ? index_ + 1 : 0;
    last_row_ = slot_->row;
    return true;
  }

  std::optional<std::string_view> path() {
    if (!column_.path_leaf) return std::nullopt;
    if (!paths_) paths_ = table_.read(piece_, *column_.path_leaf);
    std::optional<Slot> slot;
    for (; path_slots_ < slots_; ++path_slots_) slot = paths_->next();
    require(slot && slot->row == slot_->row, "its bytes and paths do not match");
    return slot->value;
  }

  void append_cell(std::string& answer) {
    const bool is_path = column_.holds_paths || !slot_->value;
    const std::string_view value = (slot_->value ? slot_->value : path()).value_or("");
    if (value.size() > max_cell_bytes) throw too_many_bytes("a cell", max_cell_bytes);
    pack(CellHeader{slot_->row, index_, is_path ? CellHeader::Content::path : CellHeader::Content::bytes, value.size()},
         answer);
    answer += value;
  }

  Table& table_;
  uint64_t piece_;
  const Column& column_;
  std::unique_ptr<LeafReader> values_;
  std::unique_ptr<LeafReader> paths_;
  /// The one that `values_` is at, unless it has been dealt with.
  std::optional<Slot> slot_;
  uint64_t slots_ = 0;
  uint64_t path_slots_ = 0;
  uint64_t last_row_ = 0;
  uint64_t index_ = 0;
};

class OpenTable {
 public:
  explicit OpenTable(const Input& input)
      : table_(input.read(0, 3)->ToString() == "PAR" ? open_parquet_table(input) : open_ipc_table(input)),
        columns_(columns_of(*table_)) {}

  std::string describe() const {
    TableDescription description{{}, table_->piece_rows, table_->features};
    for (const Column& column : columns_) description.columns.push_back(column.described);
    return packed(description);
  }

  std::string bounds_of(const Column& column) const {
    std::vector<ColumnBounds> bounds;
    for (size_t piece = 0; piece < table_->piece_rows.size(); ++piece)
      bounds.push_back(table_->bounds_of(piece, column.leaf, column.described.kind));
    return packed(bounds);
  }

  std::string read(const TableRequest& request) {
    if (request.action == TableRequest::Action::bounds) return bounds_of(columns_.at(request.column));
    if (request.action == TableRequest::Action::start)
      cursor_.emplace(*table_, request.piece, columns_.at(request.column));
    return cursor_.value().read(request.first_row, request.end_row);
  }

 private:
  std::unique_ptr<Table> table_;
  std::vector<Column> columns_;
  std::optional<CellCursor> cursor_;
};

std::string answer_about_table(const std::string& text, const ByteSource& source) try {
  static Input input;
  static std::optional<OpenTable> table;
  std::string_view rest = text;
  const auto request = unpacked<TableRequest>(rest);
  input = {&source, request.sizes};
  if (request.action == TableRequest::Action::open) return table.emplace(input).describe();
  if (request.action != TableRequest::Action::close) return table.value().read(request);
  table.reset();
  return "";
} catch (const parquet::ParquetStatusException& error) {
  throw_failure(error.status());
} catch (const parquet::ParquetException& error) {
  throw_failure(arrow::Status::Invalid(error.what()));
}

}  // namespace
}  // namespace pixstat

int main() {
  pixstat::serve(pixstat::answer_about_table);
}
