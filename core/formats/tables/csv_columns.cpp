#include "core/formats/tables/csv_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "core/conventions/columns.hpp"
#include "core/conventions/words.hpp"

namespace pixstat::inline formats {
namespace {

/// A title or a comment may come before the header.
constexpr size_t max_title_lines = 5;
constexpr size_t min_named_pixels = 4;
constexpr size_t min_unnamed_pixels = 64;

char separator_of(std::string_view line) {
  const auto commas = std::ranges::count(line, ',');
  for (const char other : {'\t', ';'}) {
    if (2 * std::ranges::count(line, other) > commas) return other;  // The commas may be decimal.
  }
  return ',';
}

/// Without their quotes and the spaces around them, and without the empty ones at the end.
CsvFields cells_of(std::string_view line, char separator) {
  CsvFields cells = split_csv(line, separator);
  if (line.find('"') != std::string_view::npos) std::ranges::transform(cells, cells.begin(), inside_quotes);
  for (std::string_view& cell : cells) cell = trimmed(cell);
  while (cells.size() > 1 && cells.back().empty()) cells.pop_back();
  return cells;
}

CsvFields split_packed(std::string_view field) {
  CsvFields values;
  const std::string_view gaps = field.starts_with('[') ? " [],\t" : " \t";
  for (size_t at = 0; (at = field.find_first_not_of(gaps, at)) != std::string_view::npos; at += values.back().size())
    values.push_back(field.substr(at, field.find_first_of(gaps, at) - at));
  return values;
}

bool is_csv_number(std::string_view text) {
  return parse_csv_number(text).has_value();
}

/// The row and column in a name such as 3x28.
Shape position_in(std::string_view name) {
  const CsvFields parts = split(name, 'x');
  if (parts.size() != 2 || !is_number(parts[0]) || !is_number(parts[1])) return {};
  return {parse_number<uint64_t>(parts[0]).value_or(0), parse_number<uint64_t>(parts[1]).value_or(0)};
}

bool is_pixel_name(std::string_view name) {
  return is_pixel_heading(name) || !position_in(name).empty();
}

/// Such as "17", as pandas names columns, or "p17".
std::optional<uint64_t> index_in(std::string_view name) {
  return parse_number<uint64_t>(name.starts_with('p') || name.starts_with('P') ? name.substr(1) : name);
}

template <class Test>
std::vector<size_t> columns_where(const CsvFields& fields, Test test) {
  std::vector<size_t> columns;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (test(fields[i])) columns.push_back(i);
  }
  return columns;
}

/// Tries one line as the header, or as the first row of a table that has none.
class ColumnFinder {
 public:
  ColumnFinder(const std::vector<std::string>& lines, size_t first, uint64_t wanted)
      : lines_(lines),
        wanted_(wanted),
        found_{.separator = separator_of(lines[first]), .header_lines = first + 1},
        names_(cells_of(lines[first], found_.separator)) {
    found_.fields = names_.size();
  }

  std::optional<PixelColumns> find() {
    // Under a header with other names, the numbers are features, unless --shape says that they are pixels.
    const bool is_found =
        follows_a_header() ? wanted_ > 0 && by_numbers() : by_names() || by_numbers() || by_packed_field();
    if (!is_found) return std::nullopt;
    each_value([&](std::string_view text, double /*value*/) {
      if (found_.type == SampleType::uint8 && !parse_number<uint8_t>(text)) found_.type = SampleType::int32;
      if (found_.type == SampleType::int32 && !parse_number<int32_t>(text)) found_.type = SampleType::float64;
    });
    return found_;
  }

 private:
  std::span<const std::string> rows() const { return std::span(lines_).subspan(found_.header_lines); }

  bool follows_a_header() const {
    const auto is_name = [](std::string_view field) {
      const CsvFields words = split_packed(field);
      return !words.empty() && !is_csv_number(words[0]);
    };
    return std::ranges::any_of(std::span(lines_).first(found_.header_lines - 1), [&](std::string_view line) {
      const CsvFields fields = cells_of(line, found_.separator);
      return fields.size() + 1 >= names_.size() && std::ranges::count_if(fields, is_name) + 1 >= std::ssize(fields) &&
             is_name(fields.back()) && !std::ranges::all_of(names_, is_name);
    });
  }

  /// Returns the number of rows that are whole.
  size_t each_value(const std::function<void(std::string_view, double)>& visit) const {
    size_t whole = 0;
    for (const std::string_view row : rows()) {
      try {
        const CsvFields values = found_.pixels_of(row);
        if (!std::ranges::all_of(values, is_csv_number)) continue;
        for (const std::string_view text : values) visit(text, parse_csv_number(text).value());
        ++whole;
      } catch (const BadImage&) {
        continue;  // The scan names it.
      }
    }
    return whole;
  }

  /// Embeddings have negative values, and run-length masks differ in length.
  bool has_plausible_values() const {
    bool is_plausible = true;
    const size_t whole = each_value([&](std::string_view /*text*/, double value) {
      is_plausible = is_plausible && (wanted_ > 0 || (value >= 0 && value <= UINT16_MAX));
    });
    return is_plausible && 2 * whole > rows().size();
  }

  bool is_image_size(size_t count) const {
    if (wanted_ > 0) return count == wanted_;
    return count >= min_unnamed_pixels && (side_of_square(count) > 0 || side_of_square(count * 3) > 0);
  }

  bool by_names() {
    found_.columns = columns_where(names_, is_pixel_name);
    found_.pixels = found_.columns.size();
    if (found_.pixels < min_named_pixels || 2 * found_.pixels < names_.size()) return false;
    const Shape last = position_in(names_[found_.columns.back()]);
    if (!last.empty() && product_of(last) == found_.pixels) found_.named_shape = last;
    return true;
  }

  bool by_numbers() {
    std::vector<size_t>& columns = found_.columns;
    columns = columns_where(names_, [](std::string_view name) { return index_in(name).has_value(); });
    bool is_header = columns.size() >= min_named_pixels && index_in(names_[columns[0]]) <= 1U;
    for (size_t i = 1; is_header && i < columns.size(); ++i)
      is_header = index_in(names_[columns[i]]) == index_in(names_[columns[0]]).value() + i;
    if (!is_header) columns = columns_where(names_, is_csv_number);
    if (columns.size() < min_named_pixels) return false;

    const size_t after_header = std::exchange(found_.header_lines, found_.header_lines - (is_header ? 0 : 1));
    if (!is_image_size(columns.size())) columns.erase(has_label_last() ? columns.end() - 1 : columns.begin());
    found_.pixels = columns.size();
    if (is_image_size(found_.pixels) && has_plausible_values()) return true;
    found_.header_lines = after_header;
    return false;
  }

  /// A label comes first, unless the last column holds small numbers that differ more from their neighbours.
  bool has_label_last() const {
    constexpr double max_label = 100;
    const std::vector<size_t>& columns = found_.columns;
    double first_step = 0;
    double last_step = 0;
    size_t set = 0;
    for (const std::string_view row : rows()) {
      const CsvFields fields = cells_of(row, found_.separator);
      if (fields.size() != found_.fields) continue;
      const auto at = [&](size_t index) { return parse_csv_number(fields[columns[index]]).value_or(0); };
      const double last = at(columns.size() - 1);
      if (last > max_label || last != std::floor(last)) return false;
      first_step += std::abs(at(0) - at(1));
      last_step += std::abs(last - at(columns.size() - 2));
      set += last != 0 ? 1U : 0U;
    }
    return last_step > first_step && 4 * set > rows().size();
  }

  bool by_packed_field() {
    found_.is_packed = true;
    const auto is_packed = [](std::string_view field) {
      const CsvFields values = split_packed(field);
      return values.size() >= min_named_pixels && is_csv_number(values[0]) && is_csv_number(values.back());
    };
    const bool has_header = std::ranges::none_of(names_, is_packed);
    if (!has_header) --found_.header_lines;
    for (const std::string_view row : rows().first(std::min<size_t>(rows().size(), 3))) {  // The first may be bad.
      const CsvFields fields = cells_of(row, found_.separator);
      if (fields.size() != found_.fields) continue;
      for (const size_t column : columns_where(fields, is_packed)) {
        found_.columns = {column};
        found_.pixels = split_packed(fields[column]).size();
        if (is_packed_image(has_header ? names_[column] : "")) return true;
      }
    }
    return false;
  }

  bool is_packed_image(std::string_view name) const {
    if (is_label_name(name) || is_run_length_heading(name)) return false;
    return (is_image_heading(name) || is_image_size(found_.pixels)) && has_plausible_values();
  }

  const std::vector<std::string>& lines_;
  uint64_t wanted_;
  PixelColumns found_;
  CsvFields names_;
};

}  // namespace

std::optional<double> parse_csv_number(std::string_view text) {
  if (const auto whole = parse_number<int32_t>(text)) return *whole;
  if (text.find(',') == std::string_view::npos) return parse_number<double>(text);
  std::string pointed(text);
  std::ranges::replace(pointed, ',', '.');
  return parse_number<double>(pointed);
}

CsvFields PixelColumns::pixels_of(std::string_view line) const {
  const CsvFields all = cells_of(line, separator);
  // Fields after the pixels may be empty, but a row that lacks one may have lost a pixel.
  const bool lacks_fields = all.size() < fields && !is_packed && !trimmed(line).ends_with(separator);
  if (all.size() > fields || all.size() <= columns.back() || lacks_fields)
    throw BadImage(ProblemKind::corrupt, fmt::format("its row has {}, not {}", count_of(all.size(), "field"), fields));
  CsvFields values;
  for (const size_t column : columns) values.push_back(all[column]);
  if (is_packed) values = split_packed(values[0]);
  if (values.size() != pixels) {
    throw BadImage(ProblemKind::corrupt,
                   fmt::format("its row has {}, not {}", count_of(values.size(), "pixel"), pixels));
  }
  return values;
}

std::optional<PixelColumns> find_pixel_columns(const std::vector<std::string>& lines, uint64_t wanted) {
  for (size_t first = 0; first < lines.size() && first <= max_title_lines; ++first) {
    auto found = ColumnFinder(lines, first, wanted).find();
    if (!found) continue;
    if (found->header_lines > first) {
      for (const std::string_view heading : cells_of(lines[first], found->separator))
        found->headings.emplace_back(heading);
    }
    found->headings.resize(found->fields);
    // Lines of numbers before it are bad rows, and no title.
    const auto is_row = [&](std::string_view line) {
      return 2 * columns_where(cells_of(line, found->separator), is_csv_number).size() > found->pixels;
    };
    while (found->header_lines == first && first > 0 && is_row(lines[first - 1])) found->header_lines = --first;
    return found;
  }
  return std::nullopt;
}

}  // namespace pixstat::inline formats
