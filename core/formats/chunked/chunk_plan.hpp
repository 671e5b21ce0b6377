#pragma once

#include <atomic>
#include <mutex>

#include "core/formats/chunked/array_steps.hpp"
#include "core/formats/chunked/sample_coding.hpp"

namespace pixstat::inline formats {

/// How an array's chunks become units. A unit is cut into parts along the borders of chunks, and each part has all
/// channels. So a chunk is needed again only by other units: those of its layer.
struct ChunkPlan {
  /// Throws BadImage for an array that is past a limit or cannot be read.
  ChunkPlan(std::shared_ptr<const ChunkedArray> chunked, ArrayAxes array_axes, ArraySteps array_steps,
            const ReadOptions& options);

  /// As in ChunkedArray.
  bool load(const Shape& cell, Buffer& into, Buffer& scratch) const {
    return array->load(cell, coding.stored.bytes(), into, scratch);
  }
  /// Whether any chunk of this unit is stored.
  bool is_written(const Shape& unit, PixelSink& sink) const;
  /// Where in the grid the chunks of this step lie.
  uint64_t cell_of(size_t axis, uint64_t step) const { return steps.at(axis, step) / array->chunk_shape[axis]; }
  /// The first later step that lies in other chunks, or else the size of the axis.
  uint64_t end_of_cell(size_t axis, uint64_t step) const;

  std::shared_ptr<const ChunkedArray> array;
  /// Its shape counts only the steps that are read, and so do all positions but those in the grid.
  ArrayAxes axes;
  ArraySteps steps;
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
  /// Of the chunks that a run of units shares. 0 if each unit has its own.
  uint64_t layer_bytes = 0;

 private:
  void check_size() const;
  void plan_parts();
  void plan_layers();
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

  /// `first` is the position of its first unit.
  explicit ChunkLayer(Shape first) : first_unit(std::move(first)) {}

  const Shape first_unit;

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
  /// The unit is the last of its layer.
  bool is_last = false;
};

/// `position` is 0 on all axes but the N. If it has one part, its fingerprint is that of the same unit of a .npy file.
std::unique_ptr<Unit> chunked_unit(std::shared_ptr<const ChunkPlan> plan, Shape position, UnitLayers layers);

}  // namespace pixstat::inline formats
