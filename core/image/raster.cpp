#include "core/image/raster.hpp"

#include <cstring>

namespace pixstat::inline image {

Raster upright(Raster stored, Orientation orientation) {
  if (orientation.code == 1) return stored;
  const bool swaps = orientation.swaps_sides();
  const bool from_right = orientation.starts_at_right();
  const bool from_bottom = orientation.starts_at_bottom();
  Raster turned(swaps ? stored.rows : stored.columns, swaps ? stored.columns : stored.rows, stored.channels,
                stored.type);
  const size_t pixel_bytes = stored.pixel_bytes();
  uint8_t* to = turned.buffer.data();
  for (size_t y = 0; y < turned.rows.count; ++y) {
    for (size_t x = 0; x < turned.columns.count; ++x, to += pixel_bytes) {
      const auto [across, down] = swaps ? std::pair(y, x) : std::pair(x, y);
      const size_t column = from_right ? stored.columns.count - 1 - across : across;
      const size_t row = from_bottom ? stored.rows.count - 1 - down : down;
      std::memcpy(to, stored.buffer.data() + (row * stored.columns.count + column) * pixel_bytes, pixel_bytes);
    }
  }
  return turned;
}

}  // namespace pixstat::inline image
