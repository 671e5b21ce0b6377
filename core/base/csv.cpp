#include "core/base/csv.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace pixstat::inline base {
namespace {

constexpr size_t not_closed = std::string_view::npos;

bool is_line_end(char c) {
  return c == '\n' || c == '\r';
}

/// For the quote at `opening`. Two quotes in a row stand for one.
size_t closing_quote(std::string_view text, size_t opening) {
  size_t at = text.find('"', opening + 1);
  while (at != not_closed && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
  return at;
}

/// Where the search for the separator after the field at `start` begins.
size_t past_quotes(std::string_view row, size_t start) {
  size_t first = start;
  while (first < row.size() && row[first] == ' ') ++first;
  const size_t closing = first < row.size() && row[first] == '"' ? closing_quote(row, first) : not_closed;
  return closing == not_closed ? start : closing;
}

enum class Quoting { closed, open, malformed };

/// Whether the line ends inside a quoted field.
Quoting quoting_of(std::string_view line) {
  constexpr std::string_view field_ends = "\t,;|\r\n";
  for (size_t start = 0; start < line.size(); start = csv_field_end(line, start, field_ends) + 1) {
    if (line[start] != '"') continue;
    const size_t closing = closing_quote(line, start);
    if (closing == not_closed) return Quoting::open;
    if (closing + 1 != csv_field_end(line, start, field_ends)) return Quoting::malformed;
  }
  return Quoting::closed;
}

}  // namespace

size_t csv_field_end(std::string_view row, size_t start, std::string_view separators) {
  return std::min(row.find_first_of(separators, past_quotes(row, start)), row.size());
}

CsvFields split_csv(std::string_view row, char separator) {
  CsvFields fields;
  for (size_t start = 0, end = 0; start <= row.size(); start = end + 1) {
    end = start < row.size() && row[start] == separator ? start : past_quotes(row, start);
    while (end < row.size() && row[end] != separator) ++end;  // Most fields are too short for memchr to pay.
    if (end > start || separator != ' ') fields.push_back(row.substr(start, end - start));
  }
  return fields;
}

std::string_view inside_quotes(std::string_view field) {
  field = trimmed(field);
  const bool is_quoted = field.starts_with('"') && closing_quote(field, 0) == field.size() - 1;
  return is_quoted ? field.substr(1, field.size() - 2) : field;
}

std::string unquoted(std::string_view field) {
  const std::string_view inside = inside_quotes(field);
  if (inside.size() == trimmed(field).size()) return std::string(inside);
  std::string text;
  for (size_t at = 0; at < inside.size(); at += inside[at] == '"' ? 2 : 1) text += inside[at];
  return text;
}

std::string csv_cell(const CsvFields& fields, size_t index) {
  return index < fields.size() ? unquoted(fields[index]) : "";
}

std::string csv_quoted(std::string_view text) {
  std::string field = "\"";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  return field + '"';
}

std::string CsvRows::next() {
  for (std::string row; !(row = next_line()).empty();) {
    row.erase(0, row.size() - without_byte_order_mark(row).size());  // Joined files have one each.
    if (span_ == Span::quoted_lines && row.find('"') != std::string::npos) join_quoted_lines(row);
    if (row.find_first_not_of(" \t,;|\"\r\n") == std::string::npos) continue;
    if (is_line_end(row.back())) row.pop_back();
    return row;
  }
  return "";
}

/// A quote that never closes as a field's does is plain text, and takes no other lines with it.
void CsvRows::join_quoted_lines(std::string& row) {
  std::string joined = row;
  std::vector<std::string> taken;
  Quoting state = quoting_of(row);
  for (std::string line; state == Quoting::open && joined.size() <= max_row_bytes_ && !(line = next_line()).empty();) {
    joined += line;
    state = quoting_of('"' + line);
    taken.push_back(line);
  }
  if (state == Quoting::closed) {
    row = std::move(joined);
  } else {
    ahead_.insert(ahead_.begin(), taken.begin(), taken.end());
  }
}

/// The line has its LF or CR, so CRLF adds a blank one.
std::string CsvRows::next_line() {
  std::string line;
  if (!ahead_.empty()) {
    line = std::move(ahead_.front());
    ahead_.pop_front();
    return line;
  }
  while ((line.empty() || !is_line_end(line.back())) && (!unread_.empty() || !(unread_ = next_piece_()).empty())) {
    const auto length = static_cast<size_t>(std::ranges::find_if(unread_, is_line_end) - unread_.begin());
    if (line.size() + length > max_row_bytes_) throw CsvRowTooLong();
    line += unread_.substr(0, length + 1);
    unread_.remove_prefix(std::min(length + 1, unread_.size()));
  }
  return line;
}

}  // namespace pixstat::inline base
