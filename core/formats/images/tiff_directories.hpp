#pragma once

#include <vector>

#include "core/formats/images/tiff_layout.hpp"

namespace pixstat::inline formats {

/// What a TIFF's directories are, each by its offset.
struct TiffPages {
  /// Leaves the reader on the first page. Throws BadImage.
  TiffPages(TiffReader& tiff, PixelSink& sink);

  std::vector<uint64_t> all;
  /// For each of those, whether it is among `full`.
  std::vector<bool> like_first;
  /// The first page, and the others of its size and type.
  std::vector<uint64_t> full;
  /// Whether another one is more than an overview, a thumbnail or a mask.
  bool has_unlike_pages = false;
  /// A directory could not be read, so there may be more.
  bool is_cut_short = false;
  /// GDAL's mask of the first page.
  std::optional<uint64_t> mask;
};

}  // namespace pixstat::inline formats
