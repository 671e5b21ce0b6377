#pragma once

#include <cstddef>
#include <cstdint>

namespace pixstat {

/// `unfilter_row` may read, and write, this far past the end of each row that it is given.
inline constexpr size_t png_row_slack = 8;

/// Undoes one of PNG's five filters. `filtered` is the row after its filter byte; `above` is the row before, restored,
/// or zeros, and may end where `restored` begins. Throws BadImage for an unknown filter.
void unfilter_row(uint8_t filter, const uint8_t* filtered, const uint8_t* above, uint8_t* restored, size_t row_bytes,
                  size_t pixel_bytes);

}  // namespace pixstat
