#pragma once

#include <cstddef>
#include <cstdint>

namespace pixstat::inline formats {

/// `unfilter_rows` may read, and write, this far past the end of each row that it is given.
inline constexpr size_t png_row_slack = 8;

/// Restores `height` rows, each of which begins with its filter's number. `rows` begins with the restored row above
/// them, and they are written directly after it. Throws BadImage for an unknown filter.
void unfilter_rows(const uint8_t* filtered, uint8_t* rows, size_t height, size_t row_bytes, size_t pixel_bytes);

}  // namespace pixstat::inline formats
