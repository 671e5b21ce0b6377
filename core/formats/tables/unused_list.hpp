#pragma once

#include "core/formats/tables/row_filter.hpp"

/// A table that names images and divides them into splits, and that a scan only passes, earns a warning.
namespace pixstat::inline formats {

/// So much of a text's start is looked at.
inline constexpr size_t unused_list_bytes = size_t{64} << 10;

/// Whether it is named like a table of text.
bool is_text_table_name(std::string_view path);
/// As `skipped_file`, with the note if the file's start shows such a table.
Skipped skipped_text(Bytes head, std::string_view path);

/// The heading of the paths or ids, if the table is such a one. `rows` must have looked for splits.
std::optional<std::string> divided_path_heading(const std::vector<std::string>& headings, const RowFilter& rows);

}  // namespace pixstat::inline formats
