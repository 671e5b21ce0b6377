#pragma once

#include "core/base/csv.hpp"

/// The text of a list's row, without regard to which files exist.
namespace pixstat::inline dataset {

/// What may stand between a path and its label.
inline constexpr std::string_view label_separators = " \t;,|";
/// Those that show a row to be a table's, the surest first. A space may also be part of a name.
inline constexpr std::string_view column_separators = label_separators.substr(1);

/// The unquoted text up to the first of `column_separators`.
std::string first_field(std::string_view row);

/// Whether it begins with "#", other than as a spreadsheet's "#N/A" does.
bool is_comment(std::string_view row);

std::string with_slashes(std::string path);
/// The paths that a row may begin with, the longest first: names hold spaces, and labels follow them.
std::vector<std::string> readings_of(std::string_view row);
/// The address other than S3's that the text begins with, or nothing. No look can tell where it ends, so it ends after
/// a file's ending, and otherwise at a blank or at `separator`.
std::string address_at_start(std::string_view text, char separator);
/// Whether its ending is an image's or a container's.
bool is_data_name(std::string_view path);

}  // namespace pixstat::inline dataset
