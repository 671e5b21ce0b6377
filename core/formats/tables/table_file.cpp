#include "core/formats/tables/table_file.hpp"

#include "core/base/error.hpp"
#include "core/base/packing.hpp"

namespace pixstat::inline formats {
namespace {

BadImage invalid_table_answer() {
  return {ProblemKind::unreadable, "the helper process pixstat-arrow sent an invalid answer"};
}

template <class T>
T take_from_answer(std::string_view& answer) try {
  return unpacked<T>(answer);
} catch (const std::length_error&) {
  throw invalid_table_answer();
}

}  // namespace

TableFile::TableFile(SharedBytes file) : file_(std::move(file)), helper_(arrow_helper, *file_) {
  std::string_view answer = as_text(helper_.ask(packed(TableRequest{TableRequest::Action::open, read_sizes(true)})));
  description_ = take_from_answer<TableDescription>(answer);
  wanted_rows_ = description_.piece_rows;
}

std::vector<ColumnBounds> TableFile::bounds_of(uint64_t column) {
  helper_.forget_all_but_first();
  std::string_view answer =
      as_text(helper_.ask(packed(TableRequest{TableRequest::Action::bounds, read_sizes(true), 0, column})));
  auto bounds = take_from_answer<std::vector<ColumnBounds>>(answer);
  if (bounds.size() != wanted_rows_.size()) throw invalid_table_answer();
  return bounds;
}

/// A small read stays in the CPU's cache. A large one from a server is several requests at once.
ReadSizes TableFile::read_sizes(bool is_sparse) const {
  const uint64_t most = uint64_t{file_->seeks_quickly() ? 1U : 16U} << 20;
  return {most, is_sparse ? uint64_t{128} << 10 : most};
}

void TableFile::start(uint64_t piece, uint64_t column, bool is_sparse) {
  helper_.forget_all_but_first();
  next_ = {TableRequest::Action::start, read_sizes(is_sparse), piece, column};
}

std::vector<TableCell> TableFile::read(uint64_t first_row, uint64_t end_row) {
  next_.first_row = first_row;
  next_.end_row = end_row;
  std::string_view answer = as_text(helper_.ask(packed(next_)));
  next_.action = TableRequest::Action::resume;

  std::vector<TableCell> cells;
  while (!answer.empty()) {
    const auto header = take_from_answer<CellHeader>(answer);
    if (header.size > answer.size() || header.row < first_row || header.row >= end_row) throw invalid_table_answer();
    cells.push_back({header, Buffer(as_bytes(answer.substr(0, header.size)))});
    answer.remove_prefix(header.size);
  }
  return cells;
}

void TableFile::close() {
  helper_.forget_all_but_first();
  helper_.ask(packed(TableRequest{TableRequest::Action::close}));
}

}  // namespace pixstat::inline formats
