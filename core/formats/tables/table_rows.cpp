#include "core/formats/tables/table_rows.hpp"

#include "core/formats/tables/table_features.hpp"

namespace pixstat::inline formats {
namespace {

constexpr uint64_t first_table_rows = 100;

std::vector<RowColumn> row_columns_of(const TableDescription& table) {
  FeatureTypes types = feature_types(table.features);
  std::vector<RowColumn> columns;
  for (const TableColumn& column : table.columns) {
    const FeatureType& type = types[column.name];
    const bool is_plain = column.depth == 0 && (type.name.empty() || type.name == "Value" || type.name == "ClassLabel");
    columns.push_back({column.name, is_plain ? column.kind : CellKind::other, type.class_names});
  }
  return columns;
}

}  // namespace

TableRows::TableRows(TableFile& table, const ReadOptions& options)
    : table_(table), filter_(row_columns_of(table.description()), options) {
  for (const size_t column : filter_.tested_columns()) {
    const std::vector<ColumnBounds> bounds = table.bounds_of(column);
    for (uint64_t piece = 0; piece < bounds.size(); ++piece) {
      if (!filter_.may_take(column, bounds[piece])) table.rule_out(piece);
    }
  }
}

std::optional<uint64_t> TableRows::first_piece() const {
  for (uint64_t piece = 0; piece < table_.description().piece_rows.size(); ++piece) {
    if (table_.wanted_rows(piece) > 0) return piece;
  }
  return std::nullopt;
}

void TableRows::find_splits() {
  filter_.find_splits([this](size_t column) { return first_cells(column); });
}

std::vector<std::string> TableRows::first_cells(size_t column) {
  const std::optional<uint64_t> piece = first_piece();
  return piece ? cells_of(*piece, column, first_table_rows) : std::vector<std::string>();
}

std::vector<std::string> TableRows::cells_of(uint64_t piece, size_t column, uint64_t end_row) {
  const uint64_t rows = std::min(table_.wanted_rows(piece), end_row);
  std::vector<std::string> texts;
  table_.start(piece, column, /*is_sparse=*/true);
  while (texts.size() < rows) {
    const std::vector<TableCell> cells = table_.read(0, rows);
    if (cells.empty()) throw BadImage(ProblemKind::corrupt, "a column has fewer rows than its table");
    for (const TableCell& cell : cells) texts.emplace_back(as_text(cell.bytes.bytes()));
  }
  return texts;
}

std::vector<SelectedRow> TableRows::select(uint64_t piece) {
  std::map<size_t, std::vector<std::string>> cells;
  uint64_t row = 0;
  const CellOf cell_of = [&](size_t column) {
    const auto [known, is_new] = cells.try_emplace(column);
    if (is_new) known->second = cells_of(piece, column);
    return known->second[row];
  };
  std::vector<SelectedRow> selected;
  for (; row < table_.wanted_rows(piece); ++row) {
    if (filter_.takes(cell_of)) selected.push_back({row, filter_.facts_of(cell_of)});
  }
  return selected;
}

}  // namespace pixstat::inline formats
