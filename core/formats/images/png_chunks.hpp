#pragma once

#include <vector>

#include "core/image/pixels.hpp"

namespace pixstat::inline formats {

/// The contents of a PNG's chunks. It points into the file.
struct PngChunks {
  /// Without its levels, palette and opacities.
  ImageInfo info;
  unsigned bit_depth = 0;
  bool interlaced = false;
  /// Entries that the file lacks are black, as in Pillow.
  Palette palette{};
  /// From the chunk tRNS, where a pixel has one byte or less.
  std::optional<Levels> opacities;
  /// The pieces of the zlib stream, none of them empty.
  std::vector<Bytes> data;
  /// Whether IEND was reached.
  bool closed = false;
};

/// Verifies the checksum of every chunk that the pixels depend on. Throws BadImage.
PngChunks read_png_chunks(Bytes file);

}  // namespace pixstat::inline formats
