#pragma once

#include "helpers/dicom/layout.hpp"

namespace pixstat::dicom {

/// What a decompressed frame holds, which may differ from what the header says.
struct Decompressed {
  /// The bits of a sample that count.
  unsigned bits;
  bool is_ybr;
};

/// Decodes one frame of JPEG, JPEG-LS or JPEG 2000 into interleaved samples of the layout's type.
Decompressed decompress(Encoding encoding, Bytes frame, const FrameLayout& layout, Buffer& samples, PixelSink& sink);

/// The same for RLE.
void expand_rle(Bytes frame, const FrameLayout& layout, Buffer& samples);

}  // namespace pixstat::dicom
