#pragma once

#include <deque>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

/// CSV as RFC 4180 has it, with any separator and any line ending. A quote that opens no field is plain text.
namespace pixstat::inline base {

using CsvFields = std::vector<std::string_view>;

/// Where the field that begins at `start` ends: at the first of `separators` outside its quotes.
size_t csv_field_end(std::string_view row, size_t start, std::string_view separators);
/// Each field as it is written, with its quotes. A run of spaces is one separator.
CsvFields split_csv(std::string_view row, char separator);
/// The field without the spaces and quotes around it. The quotes inside it stay doubled.
std::string_view inside_quotes(std::string_view field);
/// The text that the field stands for.
std::string unquoted(std::string_view field);
/// The same for one of a row's fields. Empty if the row is too short.
std::string csv_cell(const CsvFields& fields, size_t index);
std::string csv_quoted(std::string_view text);

class CsvRowTooLong : public std::length_error {
 public:
  CsvRowTooLong() : std::length_error("is too long") {}
};

/// Cuts a text into rows, and drops byte order marks and the rows that have only empty fields.
class CsvRows {
 public:
  /// Gives the text piece by piece, and nothing at its end. A piece must last until the next call.
  using NextPiece = std::function<std::string_view()>;
  enum class Span { one_line, quoted_lines };

  CsvRows(NextPiece next_piece, size_t max_row_bytes, Span span)
      : next_piece_(std::move(next_piece)), max_row_bytes_(max_row_bytes), span_(span) {}

  /// Empty at the end. Throws CsvRowTooLong.
  std::string next();

 private:
  std::string next_line();
  void join_quoted_lines(std::string& row);

  NextPiece next_piece_;
  size_t max_row_bytes_;
  Span span_;
  std::string_view unread_;
  /// The lines that were read in search of a closing quote.
  std::deque<std::string> ahead_;
};

}  // namespace pixstat::inline base
