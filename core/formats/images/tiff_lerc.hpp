#pragma once

#include "core/formats/images/tiff_layout.hpp"

namespace pixstat::inline formats {

/// Decodes a strip or tile of LERC, which may be wrapped in Deflate or Zstandard, to the rows that libtiff would give.
/// libtiff 4.5 cannot read the masks that stand for NaN where bands are interleaved. Throws BadImage.
void decode_lerc_piece(Bytes piece, const TiffReader& tiff, const TiffLayout& layout, MutableBytes rows);

}  // namespace pixstat::inline formats
