#pragma once

#include <deque>

#include "core/dataset/lists/finder.hpp"

namespace pixstat::inline dataset {

/// Where the rows of a text list name their files.
struct PathColumn {
  char separator = ',';
  size_t index = 0;
  /// How many fields most rows have.
  size_t row_length = 0;
  bool holds_ids = false;
  /// Whether any of the first rows names a file that exists.
  bool is_found = false;

  /// The row from this column on. Empty if the column is.
  std::string_view text_in(std::string_view row) const;
};

/// Chooses by which fields of the list's first rows name files.
PathColumn choose_path_column(const std::deque<std::string>& rows, Finder& finder);

/// The file whose whole name the text begins with, or the folder that all of it names.
Match find_name_in(std::string_view text, Finder& finder);
/// The file whose id the text begins with.
Match find_id_in(std::string_view text, Finder& finder);

/// 2 for a heading such as "image_path", 1 for one such as "id", and otherwise 0.
int rank_of_heading(std::string_view heading);

}  // namespace pixstat::inline dataset
