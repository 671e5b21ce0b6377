#pragma once

#include "core/formats/arrays/strided_array.hpp"
#include "core/formats/chunked/array_header.hpp"
#include "core/formats/chunked/codecs.hpp"

namespace pixstat::inline formats {

/// Where a chunk's encoded bytes are.
struct StoredChunk {
  /// Null if the chunk is missing.
  SharedBytes file;
  uint64_t offset = 0;
  uint64_t size = 0;
  /// As for `decode_chunk`.
  uint64_t skipped_codecs = 0;
  /// The chunk is not encoded, and may end with the array's last sample.
  bool is_slab = false;

  /// Throws BadImage if the file ends early, or the size is impossible for a chunk that decodes to `decoded_size`.
  void read(Buffer& into, uint64_t decoded_size) const;
};

/// An array that is stored as a grid of chunks of one shape.
struct ChunkedArray : ArrayHeader {
  Shape chunk_shape;
  /// The axes within a chunk, slowest first. Empty for C order.
  std::vector<size_t> order;
  std::vector<Codec> codecs;
  /// Takes a chunk's position in the grid. Several threads may call it. Throws BadImage.
  std::function<StoredChunk(const Shape& cell)> locate;
  /// A letter for each axis, where the format says more than `dimensions` do.
  std::string letters;
  std::vector<std::string> channel_names;
  /// As in ImageInfo.
  std::string_view header_class;
  /// The array's values are physical ones even without CF's scaling, as in NetCDF.
  bool is_measurement = false;
  /// The value that is missing, if it has no `_FillValue`.
  std::optional<double> default_fill;
  /// A fill value that is data by the format's rules, but that some readers take as missing.
  std::optional<double> disputed_fill;
  /// The format says that it holds an image, and it counts together with all others that do.
  bool is_declared_image = false;
  /// The label maps that the format says are its own. They are listed only if labels are wanted.
  std::vector<ChunkedArray> labels;
  /// For a lower level of a pyramid, the name of the largest.
  std::string full_level;
  /// As in Zarr, a chunk may be missing because it holds only the fill value. Otherwise it was never written.
  bool omits_filled_chunks = false;

  /// How many chunks there are along each axis.
  Shape grid() const;
  /// Reads and decodes a chunk. False if it is missing, so that the fill value stands for it. Throws BadImage.
  bool load(const Shape& cell, uint64_t sample_bytes, Buffer& into, Buffer& scratch) const;
  /// Treats samples without gaps, in C order, as small chunks. With `record_bytes`, that is the first axis's stride.
  void set_contiguous(SharedBytes file, uint64_t offset, uint64_t sample_bytes, uint64_t record_bytes = 0);
};

using SharedArray = std::shared_ptr<const ChunkedArray>;

/// The arrays of a file or a store. They may be too many to hold, so `at` may have to make each; it is quick in order.
struct ArrayList {
  size_t size = 0;
  std::function<SharedArray(size_t index)> at;

  static ArrayList of(std::vector<ChunkedArray> arrays);
};

/// Steps through the positions below `end`, in C order. False after the last.
bool next_cell(Shape& cell, const Shape& end);
/// The position that is the `index`th in C order.
Shape cell_at(uint64_t index, const Shape& sizes);
uint64_t index_of_cell(const Shape& cell, const Shape& sizes);

/// The bytes of one value of a coordinate of this NumPy type, which may be a text of a fixed size. 0 if it cannot be
/// read.
uint64_t coordinate_bytes(std::string_view type);

/// Gives the units of those arrays of a file or store that hold images, by --key and their names and shapes. `is_cut`
/// says that the file's end is missing.
std::unique_ptr<Reader> open_chunked_arrays(ArrayList arrays, std::string_view path, const ReadOptions& options,
                                            bool is_cut = false);

}  // namespace pixstat::inline formats
