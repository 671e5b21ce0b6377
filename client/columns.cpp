#include "client/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"

namespace pixstat::inline client {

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
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::vector<std::string> wrapped_lines(std::string_view text, size_t width) {
  std::vector<std::string> lines;
  for (const std::string_view word : split(text, ' ')) {
    if (lines.empty() || lines.back().size() + 1 + word.size() > width) {
      lines.emplace_back(word);
    } else {
      lines.back().append(" ").append(word);
    }
  }
  return lines;
}

std::string number_text(std::optional<double> value) {
  if (!value) return "-";
  const double size = std::abs(*value);
  return size == 0 || (size >= 1e-3 && size < 1e10) ? fmt::format("{:.6f}", *value) : fmt::format("{:.5e}", *value);
}

}  // namespace pixstat::inline client
