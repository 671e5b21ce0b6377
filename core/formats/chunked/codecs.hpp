#pragma once

#include <vector>

#include "core/base/bytes.hpp"

namespace pixstat {

/// A filter of HDF5, or a codec of Zarr.
struct Codec {
  enum class Kind { zlib, gzip, zstd, blosc, lz4, hdf5_lz4, lzf, shuffle, delta, fletcher32, crc32c };

  Kind kind;
  /// For shuffle, and for delta, whose elements are little-endian integers.
  size_t element_bytes = 1;
};

/// Decodes `bytes`, which must then be `size` bytes. `codecs` are in the order of encoding, and bit i of `skipped` says
/// that codec i was not applied. Throws BadImage.
void decode_chunk(const std::vector<Codec>& codecs, uint64_t skipped, size_t size, Buffer& bytes, Buffer& scratch);

}  // namespace pixstat
