// The helper program that takes cells out of Parquet and Arrow files. It has one table open at a time.
#include "core/base/packing.hpp"
#include "helpers/serve/serve.hpp"
#include "helpers/arrow/table.hpp"

namespace pixstat {
namespace {

constexpr size_t answer_bytes = size_t{1} << 20;

/// Goes through a column in one piece. Where a cell has no bytes, it looks for a path.
class CellCursor {
 public:
  CellCursor(const Table& table, uint64_t piece, const Column& column)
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

  bool has_path() {
    if (!column_.path_leaf) return false;
    if (!paths_) paths_ = table_.read(piece_, *column_.path_leaf);
    std::optional<Slot> slot;
    for (; path_slots_ < slots_; ++path_slots_) slot = paths_->next();
    require(slot && slot->row == slot_->row, "its bytes and paths do not match");
    return slot->has_value;
  }

  void append_cell(std::string& answer) {
    CellHeader header{slot_->row, index_};
    const size_t header_at = answer.size();
    answer.append(sizeof header, '\0');
    if (slot_->has_value) {
      header.content = column_.holds_paths ? CellHeader::Content::path : CellHeader::Content::bytes;
      values_->append_value(answer);
    } else if (has_path()) {
      header.content = CellHeader::Content::path;
      paths_->append_value(answer);
    }
    header.size = answer.size() - header_at - sizeof header;
    answer.replace(header_at, sizeof header, packed(header));
  }

  const Table& table_;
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
      : table_(input.read(0, 3) == "PAR" ? open_parquet_table(input) : open_ipc_table(input)),
        columns_(columns_of(*table_)) {}

  std::string describe() const {
    TableDescription description{{}, table_->piece_rows, table_->features};
    for (const Column& column : columns_) description.columns.push_back(column.described);
    return packed(description);
  }

  std::string read(const TableRequest& request) {
    if (request.action == TableRequest::Action::start)
      cursor_.emplace(*table_, request.piece, columns_.at(request.column));
    return cursor_.value().read(request.first_row, request.end_row);
  }

 private:
  std::unique_ptr<Table> table_;
  std::vector<Column> columns_;
  std::optional<CellCursor> cursor_;
};

std::string answer_about_table(const std::string& text, const ByteSource& source) {
  static Input input;
  static std::optional<OpenTable> table;
  std::string_view rest = text;
  const auto request = unpacked<TableRequest>(rest);
  input = {&source, request.read_bytes};
  if (request.action == TableRequest::Action::open) return table.emplace(input).describe();
  if (request.action != TableRequest::Action::close) return table.value().read(request);
  table.reset();
  return "";
}

}  // namespace
}  // namespace pixstat

int main() {
  pixstat::serve(pixstat::answer_about_table);
}
