#include "core/formats/tables/table_columns.hpp"

#include <fmt/format.h>

#include "core/base/advice.hpp"
#include "core/base/text.hpp"
#include "core/conventions/columns.hpp"
#include "core/conventions/words.hpp"
#include "core/formats/archives/zip_index.hpp"
#include "core/formats/registry.hpp"
#include "core/formats/tables/table_features.hpp"

namespace pixstat::inline formats {
namespace {

using ColumnValues = TableColumn::Values;

/// So many cells show whether a column holds images.
constexpr size_t probed_cells = 8;
/// Boxes, points and a robot's state have fewer.
constexpr uint64_t min_pixel_values = 256;
/// Those of an image of 8 x 8, as in scikit-learn's digits.
constexpr size_t min_pixel_columns = 64;

bool is_named_as_labels(const TableColumn& column) {
  return !find_marker(column.name).word.empty();
}

/// Whether one of the first cells that are not empty passes the test.
template <class Test>
bool begins_with_cell(TableFile& table, uint64_t column, Test test) {
  size_t seen = 0;
  for (uint64_t piece = 0; piece < table.description().piece_rows.size(); ++piece) {
    table.start(piece, column, true);
    // The steps grow, so that neither large cells nor a long run of nulls cost much.
    for (uint64_t row = 0; row < table.wanted_rows(piece); row = 2 * row + 1) {
      for (std::vector<TableCell> cells; !(cells = table.read(row, 2 * row + 1)).empty();) {
        for (const TableCell& cell : cells) {
          if (cell.header.size == 0) continue;
          if (test(cell)) return true;
          if (++seen == probed_cells) return false;
        }
      }
    }
  }
  return false;
}

bool shows_images(TableFile& table, uint64_t index) {
  const bool is_named = is_image_heading(table.description().columns[index].name);
  return begins_with_cell(table, index, [&](const TableCell& cell) {
    const Bytes bytes = cell.bytes.bytes();
    if (cell.header.content == CellHeader::Content::path) {
      const auto zipped = ZippedPath::parse(as_text(bytes));
      return is_named || is_image_name(zipped ? zipped->member : as_text(bytes));
    }
    // Where the images are damaged or raw, their masks must not take their place. Old writers store text as bytes.
    return is_decodable(bytes) || (is_named && (bytes.size() > sniff_bytes || !is_image_name(as_text(bytes))));
  });
}

std::vector<uint64_t> columns_with_images(TableFile& table) {
  const std::vector<TableColumn>& columns = table.description().columns;
  FeatureTypes types = feature_types(table.description().features);
  std::vector<uint64_t> found;
  for (uint64_t i = 0; i < columns.size(); ++i) {
    if (columns[i].values == ColumnValues::bytes && types[columns[i].name].name == "Image") found.push_back(i);
  }
  if (!std::ranges::all_of(found, [&](uint64_t i) { return is_named_as_labels(columns[i]); })) return found;
  for (uint64_t i = 0; i < columns.size(); ++i) {
    const std::string& type = types[columns[i].name].name;
    if (columns[i].values != ColumnValues::bytes || type == "Image" || type == "Audio") continue;
    if (type == "Video" || shows_images(table, i)) found.push_back(i);
  }
  return found;
}

bool holds_raw_pixels(const TableColumn& column) {
  const bool is_small = column.values == ColumnValues::small_unsigned;
  if (!is_small && column.values != ColumnValues::numbers) return false;
  if (is_image_heading(column.name)) return column.values_per_row > 1;
  return column.values_per_row >= min_pixel_values && !is_named_as_labels(column) &&
         (is_small || column.is_tensor || column.depth > 2);
}

bool holds_base64_images(TableFile& table, uint64_t index) {
  const TableColumn& column = table.description().columns[index];
  const auto is_image = [](const TableCell& cell) {
    return has_signature(cell.bytes.bytes(), {"/9j/", "iVBORw0KGgo", "data:image/"});
  };
  return column.values == ColumnValues::text && has_image_word(column.name) && begins_with_cell(table, index, is_image);
}

bool holds_unknown_images(TableFile& table, uint64_t index) {
  const TableColumn& column = table.description().columns[index];
  const auto may_be_image = [&](const TableCell& cell) {
    const Bytes bytes = cell.bytes.bytes();
    if (is_decodable(bytes)) return false;
    return sniff(bytes) != nullptr || (has_image_word(column.name) &&
                                       cell.header.content == CellHeader::Content::bytes && bytes.size() > sniff_bytes);
  };
  return column.values == ColumnValues::bytes && begins_with_cell(table, index, may_be_image);
}

Failed unsupported_column(const TableColumn& column, std::string_view what) {
  return {ProblemKind::unsupported,
          fmt::format("its column {} holds {}, which is not supported; store encoded images, or save them as .npy",
                      printable(column.name), what)};
}

/// For images in a form that is not read.
std::optional<Failed> unread_images(TableFile& table) {
  const std::vector<TableColumn>& columns = table.description().columns;
  size_t pixel_columns = 0;
  for (uint64_t i = 0; i < columns.size(); ++i) {
    if (holds_raw_pixels(columns[i])) return unsupported_column(columns[i], "an array of raw pixels");
    if (holds_base64_images(table, i)) return unsupported_column(columns[i], "base64 text");
    if (holds_unknown_images(table, i)) return unsupported_column(columns[i], "bytes in another format");
    if (is_pixel_heading(columns[i].name) && ++pixel_columns == min_pixel_columns)
      return Failed{ProblemKind::unsupported, "a column for each pixel is not supported; save the table as CSV"};
  }
  return std::nullopt;
}

/// The table has them all.
std::variant<std::vector<ChosenColumn>, Unread> columns_by_keys(TableFile& table, const ReadOptions& options) {
  const std::vector<TableColumn>& columns = table.description().columns;
  std::vector<ChosenColumn> chosen;
  for (const std::string& key : options.keys) {
    const auto index = static_cast<uint64_t>(std::ranges::find(columns, key, &TableColumn::name) - columns.begin());
    const TableColumn& column = columns[index];
    if (holds_base64_images(table, index)) return unsupported_column(column, "base64 text");
    if (column.values != ColumnValues::bytes && column.values != ColumnValues::text) {
      if (column.values_per_row > 1) return unsupported_column(column, "an array of raw pixels");
      return AmbiguousInput{fmt::format("has neither images nor their paths in its column {}", printable(column.name))};
    }
    chosen.push_back({index});
  }
  for (const uint64_t other : options.wants_labels ? columns_with_images(table) : std::vector<uint64_t>()) {
    if (!options.names(columns[other].name) && is_named_as_labels(columns[other])) chosen.push_back({other, true});
  }
  return chosen;
}

std::variant<std::vector<ChosenColumn>, Unread> find_columns(TableFile& table, const ReadOptions& options) {
  const std::vector<TableColumn>& columns = table.description().columns;
  const auto missing = std::ranges::find_if(
      options.keys, [&](const std::string& key) { return std::ranges::count(columns, key, &TableColumn::name) == 0; });
  if (!options.keys.empty() && missing == options.keys.end()) return columns_by_keys(table, options);

  std::vector<ChosenColumn> chosen;
  std::vector<Advice> keys;
  size_t inputs = 0;
  for (const uint64_t index : columns_with_images(table)) {
    chosen.push_back({index, is_named_as_labels(columns[index])});
    add_advice(keys, {Advice{{{"key", columns[index].name}}}});
    if (!chosen.back().is_label) ++inputs;
  }
  if (auto rejected = inputs == 0 ? unread_images(table) : std::nullopt) return *rejected;
  if (chosen.empty()) return Skipped{"table without images"};
  if (!options.keys.empty()) return AmbiguousInput{fmt::format("has no column '{}'", printable(*missing)), keys};
  if (inputs > 1) return AmbiguousInput{"has several columns of images", keys};
  return chosen;
}

}  // namespace

std::variant<std::vector<ChosenColumn>, Unread> choose_columns(TableFile& table, const ReadOptions& options) {
  auto choice = find_columns(table, options);
  auto* const chosen = std::get_if<std::vector<ChosenColumn>>(&choice);
  if (chosen == nullptr || options.stored) return choice;
  FeatureTypes types = feature_types(table.description().features);
  for (ChosenColumn& column : *chosen) {
    // Labels beside images keep their classes.
    if (!column.is_label || chosen->size() == 1)
      column.mode = types[table.description().columns[column.index].name].mode;
  }
  return choice;
}

bool begins_with_path(TableFile& table, uint64_t column) {
  bool is_path = false;
  begins_with_cell(table, column, [&](const TableCell& cell) {
    is_path = cell.header.content == CellHeader::Content::path;
    return true;
  });
  return is_path;
}

}  // namespace pixstat::inline formats
