#pragma once

#include <map>
#include <set>

#include "core/base/unit_facts.hpp"
#include "core/formats/reader.hpp"
#include "core/formats/tables/split_column.hpp"
#include "core/formats/tables/table_protocol.hpp"

namespace pixstat::inline formats {

/// The group of the rows that have no value in the column of --group-by.
inline constexpr std::string_view null_cell_name = "(empty)";

struct RowColumn {
  /// Empty for one that cannot be named, such as a pixel.
  std::string name;
  CellKind kind = CellKind::text;
  /// What its numbers stand for, as in Hugging Face's ClassLabel.
  std::vector<std::string> class_names;
};

/// Columns of text. One without a heading goes by its number from 1.
std::vector<RowColumn> text_columns(const std::vector<std::string>& headings);

/// What --where, --group-by NAME and a column of splits make of the rows of one list or table.
class RowFilter {
 public:
  /// Throws Error for a condition that does not fit its column's type.
  RowFilter(std::vector<RowColumn> columns, const ReadOptions& options);

  /// Throws Error for a name that no column has. A list leaves such names to its files instead.
  void require_columns(std::string_view path) const;
  /// Makes the facts those of a list's rows.
  void pass_on_other_names();
  /// Comes before the first row.
  void find_splits(const FirstCells& first_cells);

  /// Those that `takes` reads.
  const std::vector<size_t>& tested_columns() const { return tested_; }
  /// Those that `facts_of` reads.
  std::vector<size_t> described_columns() const;
  /// False if it takes every row and says nothing of it.
  bool reads_rows() const { return !tested_.empty() || !described_columns().empty(); }

  /// False only if it takes no row whose cell in this column lies within these bounds.
  bool may_take(size_t column, const ColumnBounds& bounds);
  bool takes(const CellOf& cell_of);
  /// Null if there is nothing to say.
  std::shared_ptr<const UnitFacts> facts_of(const CellOf& cell_of) const;

  bool has_taken() const { return has_taken_; }
  /// Whether it has seen rows, and taken none.
  bool has_refused_all() const { return !has_taken_ && !refused_.empty(); }
  /// "fold has 0, 1, 2", from the rows that it has refused.
  std::string refused_values() const;
  /// What there is to say of a table whose rows have all been seen: that none was taken, or that they have folds.
  std::optional<Skipped> remark() const;
  /// Whether a column divides the rows into splits or folds.
  bool divides_rows() const { return splits_.is_shown() || fold_advice_; }

 private:
  struct Test {
    size_t column;
    Condition condition;
  };

  std::optional<size_t> column_named(std::string_view name) const;
  std::vector<std::string> headings() const;
  /// As a user would write it.
  std::string shown(size_t column, const std::string& cell) const;
  void note_refused(size_t column, const std::string& cell);

  std::vector<RowColumn> columns_;
  std::vector<Test> tests_;
  std::vector<size_t> tested_;
  /// The conditions of `tests_`, as they were given.
  std::vector<std::string> applied_;
  std::vector<std::string> unknown_names_;
  std::optional<size_t> group_;
  SplitColumn splits_;
  std::optional<Advice> fold_advice_;
  bool is_list_ = false;
  std::shared_ptr<const ListColumns> list_;
  bool has_taken_ = false;
  /// A few values of each column.
  std::map<size_t, std::set<std::string>> refused_;
};

}  // namespace pixstat::inline formats
