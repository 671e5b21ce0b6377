#pragma once

#include "core/base/bytes.hpp"
#include "core/image/kind.hpp"

namespace pixstat::inline image {

/// A range of columns or rows.
struct Span {
  size_t first = 0;
  size_t count = 0;

  size_t end() const { return first + count; }
};

/// A rectangle of an image's pixels in memory, in tightly packed rows. They begin unset.
struct Raster {
  /// SIMD may read and write this far past the last pixel.
  static constexpr size_t slack_bytes = 128;

  Raster(Span across, Span down, size_t samples, SampleType sample_type)
      : columns(across), rows(down), channels(samples), type(sample_type), buffer(size_bytes() + slack_bytes) {}

  size_t pixel_bytes() const { return channels * bytes_of(type); }
  size_t row_bytes() const { return columns.count * pixel_bytes(); }
  size_t size_bytes() const { return rows.count * row_bytes(); }
  Bytes bytes() const { return buffer.bytes().first(size_bytes()); }

  /// By the whole image's coordinates.
  size_t offset(size_t x, size_t y) const {
    return ((y - rows.first) * columns.count + x - columns.first) * pixel_bytes();
  }
  const uint8_t* at(size_t x, size_t y) const { return buffer.bytes().data() + offset(x, y); }
  uint8_t* at(size_t x, size_t y) { return buffer.data() + offset(x, y); }

  Span columns;
  Span rows;
  size_t channels;
  SampleType type;
  Buffer buffer;
};

/// EXIF's orientation, 1 to 8.
struct Orientation {
  unsigned code = 1;

  bool swaps_sides() const { return code >= 5; }
  // Where in the stored image the upright one's first pixel lies.
  bool starts_at_right() const { return code == 2 || code == 3 || code == 7 || code == 8; }
  bool starts_at_bottom() const { return code == 3 || code == 4 || code == 6 || code == 7; }
};

/// A whole image, turned the way that it is meant to be seen.
Raster upright(Raster stored, Orientation orientation);

}  // namespace pixstat::inline image
