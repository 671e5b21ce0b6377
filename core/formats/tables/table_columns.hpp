#pragma once

#include "core/formats/reader.hpp"
#include "core/formats/tables/table_file.hpp"

namespace pixstat::inline formats {

struct ChosenColumn {
  /// Within the table's description.
  uint64_t index = 0;
  /// The column's name marks it as labels, so its cells are a series of their own.
  bool is_label = false;
  /// What Hugging Face converts its images to, such as "L". Empty if they stay as they are.
  std::string mode;
};

/// The column of images that the options, the metadata or the content name, and the columns of labels beside it.
std::variant<std::vector<ChosenColumn>, Unread> choose_columns(TableFile& table, const ReadOptions& options);

/// Whether the first cell that is not empty holds a path in place of an image.
bool begins_with_path(TableFile& table, uint64_t column);

}  // namespace pixstat::inline formats
