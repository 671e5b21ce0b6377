#include "core/base/csv.hpp"

#include <catch2/catch.hpp>

namespace pixstat::test {
namespace {

using Texts = std::vector<std::string>;

Texts cells_in(std::string_view row, char separator) {
  Texts cells;
  for (const std::string_view field : split_csv(row, separator)) cells.push_back(unquoted(field));
  return cells;
}

Texts rows_in(std::string_view text, size_t piece_bytes, CsvRows::Span span = CsvRows::Span::quoted_lines) {
  const auto next_piece = [&] {
    const std::string_view piece = text.substr(0, piece_bytes);
    text.remove_prefix(piece.size());
    return piece;
  };
  CsvRows reader(next_piece, 20, span);
  Texts rows;
  for (std::string row; !(row = reader.next()).empty();) rows.push_back(row);
  return rows;
}

TEST_CASE("a CSV's field may be quoted, padded or empty", "[base]") {
  CHECK(cells_in(R"(a, "b,""c"" " ,,d"e,)", ',') == Texts{"a", R"(b,"c" )", "", "d\"e", ""});
  CHECK(cells_in(R"("never closed;b)", ';') == Texts{"\"never closed", "b"});
  CHECK(cells_in(R"( a   "b c" d )", ' ') == Texts{"a", "b c", "d"});
}

TEST_CASE("a CSV's rows do not depend on the pieces that it comes in", "[base]") {
  const size_t piece_bytes = GENERATE(1U, 2U, 5U, 100U);
  CHECK(rows_in("\xEF\xBB\xBFx\r\n\r\n,,\ry,\"1\r\n\n\"\"2\"\nz", piece_bytes) ==
        Texts{"x", "y,\"1\r\n\n\"\"2\"", "z"});
  CHECK(rows_in("a,\"open\nb,\"too\nc\n", piece_bytes) == Texts{"a,\"open", "b,\"too", "c"});
  CHECK(rows_in("\"a\nb\"", piece_bytes, CsvRows::Span::one_line) == Texts{"\"a", "b\""});
  CHECK(rows_in(std::string(20, 'a') + '\n', piece_bytes).size() == 1);
  CHECK_THROWS_AS(rows_in(std::string(21, 'a'), piece_bytes), CsvRowTooLong);
}

}  // namespace
}  // namespace pixstat::test
