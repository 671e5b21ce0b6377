#pragma once

#include "core/base/inflate.hpp"
#include "core/formats/images/tiff_layout.hpp"

namespace pixstat::inline formats {

/// Inflates one strip or tile. libtiff 4.5 stops as soon as it has enough bytes, before the checksum, and so accepts
/// about one in five damaged pieces. Every call may throw BadImage.
class DeflatedPiece {
 public:
  DeflatedPiece(const ByteSource& file, const TiffReader& tiff, const TiffLayout& layout, uint32_t index);

  /// The next rows, as libtiff would give them.
  void read(MutableBytes rows, size_t row_bytes);
  /// Reads up to the checksum, past the rows that pad a piece.
  void finish();

 private:
  size_t inflate(MutableBytes into);
  void undo_float_prediction(MutableBytes row);

  const TiffLayout& layout_;
  bool swapped_;
  uint64_t offset_;
  uint64_t end_;
  Buffer input_;
  Buffer spare_;
  Inflater inflater_;
};

}  // namespace pixstat::inline formats
