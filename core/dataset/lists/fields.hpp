#pragma once

#include <string>
#include <string_view>
#include <vector>

/// The text of a list's row, without regard to which files exist.
namespace pixstat::inline dataset {

/// What may stand between a path and its label.
inline constexpr std::string_view label_separators = " \t,;|";
/// Those that show a row to be a table's. A space may also be part of a name.
inline constexpr std::string_view column_separators = label_separators.substr(1);

/// Each field as it is written, with its quotes. A run of spaces is one separator.
std::vector<std::string_view> fields_of(std::string_view row, char separator);
/// Without the spaces and quotes around it.
std::string unquoted(std::string_view field);
/// The unquoted text up to the first of `separators`.
std::string first_field(std::string_view row, std::string_view separators);

enum class Quoting { closed, open, malformed };
/// Whether the row ends inside a quoted field.
Quoting quoting_of(std::string_view row);

/// Whether it begins with "#", other than as a spreadsheet's "#N/A" does.
bool is_comment(std::string_view row);

std::string with_slashes(std::string path);
/// The paths that a row may begin with, the longest first: names hold spaces, and labels follow them.
std::vector<std::string> readings_of(std::string_view row);
/// Whether its ending is an image's or a container's.
bool is_data_name(std::string_view path);

}  // namespace pixstat::inline dataset
