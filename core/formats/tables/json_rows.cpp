#include "core/formats/tables/json_rows.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/base/json.hpp"

namespace pixstat::inline formats {
namespace {

/// Where each row has keys of its own, they are data and no columns.
constexpr size_t max_json_columns = 1000;

void add_json_cells(const Json& object, const std::string& prefix, std::vector<std::string>& headings,
                    std::vector<std::string>& cells) {
  for (const auto& [key, value] : object.items()) {
    if (value.is_object()) add_json_cells(value, prefix + key + '.', headings, cells);
    if (value.is_structured()) continue;
    const auto column = static_cast<size_t>(std::ranges::find(headings, prefix + key) - headings.begin());
    if (column == max_json_columns) continue;
    if (column == headings.size()) headings.push_back(prefix + key);
    cells.resize(headings.size());
    if (!value.is_null()) cells[column] = value.is_string() ? value.get<std::string>() : value.dump();
  }
}

}  // namespace

std::optional<std::vector<std::string>> JsonColumns::cells_of(std::string_view line) try {
  const Json row = parse_json(line, "", Failure::data);
  if (!row.is_object()) return std::nullopt;
  std::vector<std::string> cells(headings_.size());
  add_json_cells(row, "", headings_, cells);
  return cells;
} catch (const Error&) {
  return std::nullopt;
}

}  // namespace pixstat::inline formats
