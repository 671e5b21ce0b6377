#pragma once

#include "core/dataset/lists/finder.hpp"
#include "core/dataset/lists/list_file.hpp"

namespace pixstat::inline dataset {

/// Where the rows of a text list name their files.
struct PathColumn {
  char separator = ' ';
  size_t index = 0;
  /// Whether a path ends with its field. Otherwise it is the longest text from there on that names a file.
  bool is_one_field = false;
  bool holds_ids = false;
  /// Whether any of the first rows names a file that exists.
  bool is_found = false;
  /// Of all columns. They are empty if there is no header.
  std::vector<std::string> headings;
  /// A space where commas and the like may be part of an address.
  char address_end = ' ';

  /// Empty if the row has nothing in this column.
  std::string_view text_in(std::string_view row) const;
  /// Each under its heading.
  CsvFields fields_in(std::string_view row) const;
  /// What such a text names.
  Match find(std::string_view text, Finder& finder) const;
};

/// Takes the column whose heading or number is `wanted`, or else the one that fits the rule in docs/command-line.md.
/// Removes the header and its title from `rows`, which are the first of `file`. Throws Error where it has to ask.
/// With `is_table`, the first row is known to be the header, and the cells to have tabs between them.
PathColumn choose_path_column(std::deque<std::string>& rows, bool is_table, const std::string& wanted,
                              const ListFile& file, Finder& finder);

}  // namespace pixstat::inline dataset
