#include "client/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pixstat {

std::string in_columns(const Rows& rows, size_t text_columns) {
  const auto is_start = [](unsigned char byte) { return (byte & 0xC0) != 0x80; };  // Of a character in UTF-8.
  std::vector<ptrdiff_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], std::count_if(row[i].begin(), row[i].end(), is_start));
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      if (i > 0) text += "   ";
      text += i < text_columns ? fmt::format("{:<{}}", row[i], widths[i]) : fmt::format("{:>{}}", row[i], widths[i]);
    }
    text += '\n';
  }
  return text;
}

std::string number_text(std::optional<double> value) {
  if (!value) return "-";
  const double size = std::abs(*value);
  return size == 0 || (size >= 1e-3 && size < 1e10) ? fmt::format("{:.6f}", *value) : fmt::format("{:.5e}", *value);
}

}  // namespace pixstat
