#pragma once

#include "core/conventions/arrays.hpp"
#include "core/formats/reader.hpp"

// Which axis of an array is which, whatever format stores it.
namespace pixstat::inline formats {

using Shape = std::vector<uint64_t>;

/// UINT64_MAX if it is larger than that.
uint64_t product_of(std::span<const uint64_t> sizes);
/// "(5, 3, 32, 32)".
std::string shape_text(const Shape& shape);

/// What is known of an array before its samples are read.
struct ArrayFacts {
  /// In the order that the format's Python reader reports.
  Shape shape;
  /// A letter for each axis, where the file or its format says. --axes overrides it.
  std::string named_axes;
  /// The file's path within the source.
  std::string_view path;
  /// The array's name within the file, if it has one.
  std::string_view key;
  /// The array's first rows each hold one value that is not zero.
  bool is_one_hot = false;
};

/// Each index along N is a unit. T and Z are that unit's slices.
struct ArrayAxes {
  Shape shape;
  /// One of N, T, Z, C, H and W for each axis. Only N may come twice.
  std::string letters;
  /// How many of the last axes are stored as one flat row.
  size_t row_rank = 0;
  /// A doubt about this reading, for a Skipped or an AmbiguousInput that goes before the units. The scan drops it if it
  /// leaves the units out as labels.
  std::optional<Unread> doubt;

  /// The product of the axes that have one of these letters.
  uint64_t size(std::string_view of) const;
};

using AxesOrUnread = std::variant<ArrayAxes, Unread>;

/// Follows the options, then the file, then the shape. It skips metadata, and asks where two readings are likely.
AxesOrUnread decide_axes(const ArrayFacts& facts, const ReadOptions& options);
/// For `rows` rows of the size of --shape, which must be set.
AxesOrUnread axes_of_rows(uint64_t rows, const ReadOptions& options);

/// For an array of two axes. Tables and flat rows are much longer on one side.
bool has_sides_of_an_image(const Shape& shape);
/// Whether these may be the height, the width and the channels of one image, however many channels that is.
bool may_be_channels_last(uint64_t h, uint64_t w, uint64_t c);
/// An answer that sets --axes, in a scan with these options.
Advice with_axes(std::string_view letters, std::string note, const ReadOptions& options);
/// Offers these readings of the shape, the likeliest first.
AmbiguousInput ask_for_axes(std::string message, const Shape& shape, const std::vector<std::string_view>& readings,
                            const ReadOptions& options);

/// The side of a square of this area, or 0.
uint64_t side_of_square(uint64_t area);
/// Asks for the shape of the image in each row of `length` values.
AmbiguousInput ask_for_shape(std::string message, uint64_t length);

}  // namespace pixstat::inline formats
