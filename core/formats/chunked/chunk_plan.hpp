#pragma once

#include <atomic>
#include <mutex>

#include "core/formats/chunked/sample_coding.hpp"

namespace pixstat::inline formats {

/// How an array's chunks become units. A unit is cut into parts along the borders of chunks, and each part has all
/// channels. So a chunk is needed again only by other units: those of its layer.
struct ChunkPlan {
  /// Throws BadImage for an array that is past a limit or cannot be read.
  ChunkPlan(std::shared_ptr<const ChunkedArray> chunked, ArrayAxes array_axes, const ReadOptions& options);

  /// Reads and decodes a chunk. False if it is missing, so that the fill value stands for it. Throws BadImage.
  bool load(const Shape& cell, Buffer& into, Buffer& scratch) const;
  /// Whether any chunk of this unit is stored.
  bool is_written(uint64_t unit, PixelSink& sink) const;
  /// The number of the unit after the last one of this unit's layer.
  uint64_t end_of_layer(uint64_t unit) const;

  std::shared_ptr<const ChunkedArray> array;
  ArrayAxes axes;
  SampleCoding coding;
  /// Not of labels, which are often written only where there is an object.
  bool leaves_out_unwritten;
  ImageInfo info;
  Shape grid;
  /// In bytes, within a chunk.
  Shape strides;
  uint64_t chunk_bytes = 0;
  /// The sizes of the N axes, and 1 for each other axis.
  Shape unit_grid;
  Shape part_shape;
  /// How many parts a unit has along each axis.
  Shape part_grid;
  uint64_t part_bytes = 0;
  /// The first N axis along which units share chunks.
  std::optional<size_t> shared_axis;
  uint64_t layer_bytes = 0;

 private:
  void check_size() const;
  void plan_parts();
};

/// The chunks that several units share. Each is decoded once, by the first worker that needs it.
class ChunkLayer {
 public:
  struct Chunk {
    std::mutex decoding;
    std::atomic<bool> is_done = false;
    bool is_stored = false;
    Buffer bytes;
    std::exception_ptr error;
  };

  /// Null if another thread is decoding it and `waits` is false.
  const Chunk* get(const ChunkPlan& plan, const Shape& cell, bool waits, Buffer& scratch);

 private:
  std::mutex mutex_;
  std::map<uint64_t, Chunk> chunks_;
};

/// A unit's layer, and the one after it: to decode that is better than to wait. Both may be null.
struct UnitLayers {
  std::shared_ptr<ChunkLayer> own;
  std::shared_ptr<ChunkLayer> next;
};

/// If it has one part, its fingerprint is that of the same unit of a .npy file.
std::unique_ptr<Unit> chunked_unit(std::shared_ptr<const ChunkPlan> plan, uint64_t index, UnitLayers layers);

}  // namespace pixstat::inline formats
