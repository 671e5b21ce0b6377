#pragma once

#include <string>
#include <vector>

#include "core/base/bytes.hpp"

namespace pixstat::inline formats {

/// A filter of HDF5, or a codec of Zarr.
struct Codec {
  /// The checksums come last.
  enum class Kind { zlib, gzip, zstd, blosc, lz4, hdf5_lz4, lzf, shuffle, delta, fletcher32, crc32c, crc32, adler32 };

  Kind kind;
  /// For shuffle.
  size_t element_bytes = 1;
  /// For a checksum: it comes before the data.
  bool is_first = false;
  /// For delta, NumPy's codes for its values and for their differences: integers, or one type of float32 or float64.
  std::string type;
  std::string step_type;

  bool is_checksum() const { return kind >= Kind::fletcher32; }
};

/// Decodes `bytes`, which must then be `size` bytes. `codecs` are in the order of encoding, and bit i of `skipped` says
/// that codec i was not applied. Throws BadImage.
void decode_chunk(const std::vector<Codec>& codecs, uint64_t skipped, size_t size, Buffer& bytes, Buffer& scratch);

}  // namespace pixstat::inline formats
