#pragma once

#include "core/base/csv.hpp"
#include "core/formats/arrays/axes.hpp"

namespace pixstat::inline formats {

/// The number may have a decimal comma.
std::optional<double> parse_csv_number(std::string_view text);

/// Where a CSV has its pixels.
struct PixelColumns {
  char separator = ',';
  /// The lines before the first row, without the empty ones.
  size_t header_lines = 0;
  size_t fields = 0;
  /// One for each field. They are empty if there is no header.
  std::vector<std::string> headings;
  std::vector<size_t> columns;
  /// The one column holds all pixels, with spaces between them.
  bool is_packed = false;
  size_t pixels = 0;
  /// From names such as 28x28.
  Shape named_shape;
  /// The narrowest of uint8, int32 and float64 that holds the first rows.
  SampleType type = SampleType::uint8;

  /// A row's pixels as text. Throws BadImage if it has another number of fields or pixels.
  CsvFields pixels_of(std::string_view line) const;
};

/// Looks at a CSV's first lines that are not empty. `wanted` is the size of --shape, or 0. None for a table of
/// metadata.
std::optional<PixelColumns> find_pixel_columns(const std::vector<std::string>& lines, uint64_t wanted);

}  // namespace pixstat::inline formats
