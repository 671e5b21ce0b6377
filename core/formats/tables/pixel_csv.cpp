#include "core/formats/tables/pixel_csv.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "core/base/text.hpp"
#include "core/formats/arrays/strided_array.hpp"
#include "core/formats/format.hpp"
#include "core/formats/tables/csv_columns.hpp"
#include "core/formats/tables/row_filter.hpp"

namespace pixstat::inline formats {
namespace {

constexpr size_t max_line_bytes = size_t{16} << 20;
constexpr size_t sampled_bytes = size_t{64} << 10;
constexpr size_t min_sampled_lines = 8;
constexpr size_t max_sampled_lines = 100;

/// The first whole lines that are not empty.
std::vector<std::string> peek_lines(Stream& stream) {
  for (size_t size = sampled_bytes;; size *= 4) {
    std::string_view text = as_text(stream.peek(size));
    const bool is_all = text.size() < size;
    if (!is_all) text = text.substr(0, text.find_last_of("\r\n") + 1);
    CsvRows rows([&] { return std::exchange(text, {}); }, size, CsvRows::Span::one_line);
    std::vector<std::string> lines;
    for (std::string line; lines.size() < max_sampled_lines && !(line = rows.next()).empty();) lines.push_back(line);
    if (is_all || lines.size() >= min_sampled_lines || size >= max_line_bytes) return lines;
  }
}

struct CsvLayout {
  PixelColumns columns;
  std::shared_ptr<const StridedArray> array;
};

/// Workers parse the rows, so that the reader only has to find their ends.
class CsvRow final : public Unit {
 public:
  CsvRow(std::shared_ptr<const CsvLayout> layout, std::string line)
      : layout_(std::move(layout)), line_(std::move(line)) {}

  size_t held_bytes() const override { return line_.size(); }

  Fingerprint decode(UnitSink& sink) override {
    const CsvFields values = layout_->columns.pixels_of(line_);
    const SampleType type = layout_->columns.type;
    Buffer samples(values.size() * bytes_of(type));
    if (type == SampleType::uint8) parse<uint8_t>(values, samples);
    if (type == SampleType::int32) parse<int32_t>(values, samples);
    if (type == SampleType::float64) parse<double>(values, samples);
    return strided_unit(layout_->array, std::make_shared<MemorySource>(std::move(samples)))->decode(sink);
  }

 private:
  template <class T>
  void parse(const CsvFields& values, Buffer& samples) const {
    using Range = std::numeric_limits<T>;
    for (size_t i = 0; i < values.size(); ++i) {
      const std::optional<double> value = parse_csv_number(values[i]);
      const auto bad = [&](std::string_view why) {
        return BadImage(ProblemKind::corrupt,
                        fmt::format("its pixel {} is '{}', which {}", i, printable(values[i].substr(0, 24)), why));
      };
      if (!value) throw bad("is not a number");
      if (Range::is_integer && (*value != std::floor(*value) || *value < Range::min() || *value > Range::max()))
        throw bad(fmt::format("does not fit {}, the type of the first rows", name_of(layout_->columns.type)));
      const auto sample = static_cast<T>(*value);
      std::memcpy(samples.data() + i * sizeof(T), &sample, sizeof(T));
    }
  }

  std::shared_ptr<const CsvLayout> layout_;
  std::string line_;
};

class PixelCsv final : public Reader {
 public:
  PixelCsv(Stream& stream, CsvLayout layout, RowFilter filter)
      : rows_([&stream] { return as_text(stream.next_piece()); }, max_line_bytes, CsvRows::Span::one_line),
        layout_(std::make_shared<CsvLayout>(std::move(layout))),
        filter_(std::move(filter)) {
    for (size_t i = 0; i < layout_->columns.header_lines; ++i) next_line();
  }

  std::optional<Entry> next() override {
    for (std::string line; !has_ended_ && !(line = next_line()).empty();) {
      const uint64_t row = next_++;
      const CsvFields fields = filter_.reads_rows() ? split_csv(line, layout_->columns.separator) : CsvFields();
      const CellOf cell_of = [&](size_t column) { return csv_cell(fields, column); };
      if (!filter_.takes(cell_of)) continue;
      auto facts = filter_.facts_of(cell_of);
      return Entry{std::to_string(row), std::make_unique<CsvRow>(layout_, std::move(line)), {}, std::move(facts)};
    }
    std::optional<Skipped> remark = std::exchange(has_ended_, true) ? std::nullopt : filter_.remark();
    return remark ? std::optional(Entry{"", std::move(*remark)}) : std::nullopt;
  }

 private:
  /// Empty at the end.
  std::string next_line() try { return rows_.next(); } catch (const CsvRowTooLong&) {
    throw BrokenContainer("has a row of more than 16 MiB");
  }

  CsvRows rows_;
  std::shared_ptr<const CsvLayout> layout_;
  RowFilter filter_;
  uint64_t next_ = 0;
  bool has_ended_ = false;
};

RowFilter filter_of_csv(const PixelColumns& pixels, std::span<const std::string> lines, const ReadOptions& options) {
  std::vector<RowColumn> columns = text_columns(pixels.headings);
  for (const size_t pixel : pixels.columns) columns[pixel].name.clear();
  RowFilter filter(std::move(columns), options);
  filter.find_splits([&](size_t column) {
    std::vector<std::string> cells;
    for (const std::string& line : lines.subspan(pixels.header_lines))
      cells.push_back(csv_cell(split_csv(line, pixels.separator), column));
    return cells;
  });
  return filter;
}

AxesOrUnread axes_of_csv(const PixelColumns& columns, ReadOptions options) {
  if (options.shape.empty()) {
    const uint64_t edge = side_of_square(columns.pixels);
    options.shape = columns.named_shape.empty() ? Shape{edge, edge} : columns.named_shape;
  }
  if (product_of(options.shape) != columns.pixels) {
    return ask_for_shape(fmt::format("has rows of {}, and needs their shape", count_of(columns.pixels, "pixel")),
                         columns.pixels);
  }
  AxesOrUnread reading = axes_of_rows(1, options);
  if (const auto* const axes = std::get_if<ArrayAxes>(&reading); axes != nullptr && axes->size("N") > 1)
    return AmbiguousInput{"has one image in each row, so the option shape must be that of one image"};
  return reading;
}

}  // namespace

std::unique_ptr<Reader> open_pixel_csv(Stream& stream, std::string_view path, const ReadOptions& options) {
  const std::vector<std::string> lines = peek_lines(stream);
  auto columns = find_pixel_columns(lines, options.shape.empty() ? 0 : product_of(options.shape));
  // So that a wrong --shape is an error, and hides no images.
  if (!columns && !options.shape.empty()) columns = find_pixel_columns(lines, 0);
  if (!columns) return nullptr;
  AxesOrUnread reading = axes_of_csv(*columns, options);
  if (auto* const unread = std::get_if<Unread>(&reading)) return only({"", std::move(*unread)});
  auto array =
      std::make_shared<StridedArray>(StridedArray::dense(std::get<ArrayAxes>(std::move(reading)), {columns->type}));
  RowFilter filter = filter_of_csv(*columns, lines, options);
  filter.require_columns(path);
  return std::make_unique<PixelCsv>(stream, CsvLayout{std::move(*columns), std::move(array)}, std::move(filter));
}

extern const Format csv_format{
    .name = "CSV of pixels",
    .open = open_pixel_csv,
    .shares_name = [](std::string_view name,
                      const ReadOptions&) { return has_extension(without_compression(name), ".csv .tsv"); },
    .is_array = true,
    .takes_conditions = true};

}  // namespace pixstat::inline formats
