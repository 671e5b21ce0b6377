#pragma once

#include <functional>

#include "core/conventions/conditions.hpp"
#include "core/conventions/splits.hpp"
#include "pixstat/error.hpp"

namespace pixstat::inline formats {

/// The text of one row's cell in a column. It is empty for a null.
using CellOf = std::function<std::string(size_t column)>;
/// The same for the first rows.
using FirstCells = std::function<std::vector<std::string>(size_t column)>;

/// The column that gives each row its split, or the columns of flags that do.
class SplitColumn {
 public:
  SplitColumn() = default;
  /// `tested` are the columns that --where names.
  SplitColumn(const std::vector<std::string>& headings, const std::vector<size_t>& tested,
              const FirstCells& first_cells);

  /// Empty if there is none.
  const std::vector<size_t>& columns() const { return columns_; }
  /// Whether the first rows name a split.
  bool is_shown() const { return is_shown_; }
  std::optional<Split> split_of(const CellOf& cell_of) const;

 private:
  void find_flags(const std::vector<std::string>& headings, const FirstCells& first_cells);

  std::vector<size_t> columns_;
  /// For columns of flags: the split that each one marks.
  std::vector<Split> marked_;
  bool is_shown_ = false;
};

/// For numbers that divide the rows, and so cannot say which of them train: a condition that might. None if there is
/// no such column, or if --where names one.
std::optional<Advice> fold_advice(const std::vector<std::string>& headings, const std::vector<size_t>& tested,
                                  const FirstCells& first_cells);

}  // namespace pixstat::inline formats
