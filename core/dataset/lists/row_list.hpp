#pragma once

#include "core/dataset/lists/listed_feed.hpp"
#include "core/dataset/lists/path_column.hpp"
#include "core/formats/tables/row_filter.hpp"

namespace pixstat::inline dataset {

/// A list whose rows name their files in one column. A subclass reads the rows.
class RowList : public ListedFeed {
 protected:
  /// The path column is chosen from this many rows.
  static constexpr size_t sampled_rows = 100;

  /// Relative paths are tried in `start` first.
  RowList(ListFile file, const std::string& start, const ListContext& context);

  /// By the first rows of a text, from which it removes the header.
  void choose_column(std::deque<std::string>& rows);
  /// By those of a table whose cells are known.
  void choose_column(const std::vector<std::string>& headings, const std::vector<std::vector<std::string>>& rows);

  /// For a row's text in the path column, as a CSV would have it.
  void add_text(const std::string& text);
  /// For such a cell, without any quotes. `row` counts from 0.
  void add_cell(const std::string& cell, uint64_t row);
  /// For after the last row. Throws Error if the filter took none.
  void finish(const RowFilter& filter);

  ListFile& file() { return file_; }
  const std::optional<PathColumn>& column() const { return column_; }

 private:
  void choose(std::deque<std::string>& rows, bool is_table);
  bool is_plain(const std::string& text);
  std::string missing_name(std::string_view text) const;

  ListFile file_;
  std::optional<PathColumn> column_;
};

}  // namespace pixstat::inline dataset
