#pragma once

#include <cstddef>
#include <cstdint>

namespace pixstat::inline image {

/// Makes pixels of three runs of samples, which lie `plane_bytes` apart. A sample has 1, 2, 4 or 8 bytes.
void interleave_three(const uint8_t* first, size_t plane_bytes, size_t pixels, size_t sample_bytes, uint8_t* packed);

}  // namespace pixstat::inline image
