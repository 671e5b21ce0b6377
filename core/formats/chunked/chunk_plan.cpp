#include "core/formats/chunked/chunk_plan.hpp"

#include <fmt/format.h>

#include <array>

#include "core/base/limits.hpp"
#include "core/base/shortage.hpp"
#include "core/base/text.hpp"
#include "core/base/working.hpp"
#include "core/conventions/arrays.hpp"

namespace pixstat::inline formats {
namespace {

constexpr uint64_t max_chunk_bytes = uint64_t{1} << 30;
constexpr uint64_t max_array_bytes = uint64_t{1} << 46;
/// A larger array must have one of `probed_chunks` chunks, since a header alone can claim any size.
constexpr uint64_t max_unprobed_bytes = uint64_t{64} << 30;
constexpr uint64_t max_unprobed_units = 10'000'000;
constexpr uint64_t probed_chunks = 1000;
constexpr uint64_t max_undivided_unit_bytes = uint64_t{4} << 20;
constexpr uint64_t wanted_part_bytes = uint64_t{1} << 20;

uint64_t bytes_in(const Shape& shape, const StoredType& stored) {
  return product_of(std::array<uint64_t, 2>{product_of(shape), stored.bytes()});
}

}  // namespace

ChunkPlan::ChunkPlan(std::shared_ptr<const ChunkedArray> chunked, ArrayAxes array_axes, ArraySteps array_steps,
                     const ReadOptions& options)
    : array(std::move(chunked)),
      axes(std::move(array_axes)),
      steps(std::move(array_steps)),
      coding(*array, options),
      leaves_out_unwritten(!array->omits_filled_chunks && !options.seeks_labels &&
                           !(options.wants_labels && is_label_name(array->name))) {
  if (!array->unsupported.empty()) throw BadImage(ProblemKind::unsupported, printable(array->unsupported));
  if (axes.shape != array->shape) {
    throw BadImage(
        ProblemKind::unsupported,
        "the option shape cannot reshape the rows of HDF5, NetCDF or Zarr; reshape the array, or save it as .npy");
  }
  for (size_t axis = 0; axis < axes.shape.size(); ++axis) axes.shape[axis] = steps.size(axis, axes.shape[axis]);
  info = StridedArray{axes, coding.stored}.info();
  info.type = coding.type;
  info.rescale = coding.rescale;
  info.header_class = array->header_class;
  if (!coding.hidden.empty()) info.nodata = coding.hidden[0];
  if (steps.channel_names.empty() && array->channel_names.size() == info.samples)
    steps.channel_names = array->channel_names;
  if (!steps.channel_names.empty()) info.channel_names = &steps.channel_names;
  check_limits(info);

  grid = array->grid();
  chunk_bytes = bytes_in(array->chunk_shape, coding.stored);
  check_size();
  strides.resize(grid.size());
  for (size_t i = grid.size(), bytes = coding.stored.bytes(); i-- > 0;) {
    const size_t axis = array->order.empty() ? i : array->order[i];
    strides[axis] = std::exchange(bytes, bytes * array->chunk_shape[axis]);
  }
  plan_parts();

  plan_layers();
}

void ChunkPlan::plan_layers() {
  Shape layer = grid;
  std::optional<size_t> shared_axis;
  for (size_t axis = grid.size(); axis-- > 0;) {
    layer[axis] = axes.letters[axis] == 'N' ? 1 : cell_of(axis, axes.shape[axis] - 1) + 1 - cell_of(axis, 0);
    if (axes.letters[axis] == 'N' && std::min(array->chunk_shape[axis], axes.shape[axis]) > 1) shared_axis = axis;
  }
  if (!shared_axis) return;
  layer_bytes = product_of(std::array{product_of(layer), chunk_bytes});
  if (layer_bytes <= limits::decoder_bytes) return;
  std::string as_one = axes.letters;
  as_one[*shared_axis] = 'T';
  for (size_t axis = 0; axis < grid.size(); ++axis) as_one[axis] = steps.levels[axis].empty() ? as_one[axis] : 'C';
  throw BadImage(ProblemKind::too_large,
                 fmt::format("its chunks of {} span so many images that they take more than {} GiB together; read "
                             "it as one sequence with the axes {}, or store fewer images in a chunk",
                             shape_text(array->chunk_shape), limits::decoder_bytes >> 30, as_one));
}

void ChunkPlan::check_size() const {
  if (chunk_bytes > max_chunk_bytes) throw too_many_bytes("a chunk", max_chunk_bytes);
  const uint64_t bytes = bytes_in(array->shape, coding.stored);
  const uint64_t chunks = product_of(grid);
  const auto too_large = [&](const std::string& why) {
    return BadImage(ProblemKind::too_large, fmt::format("it declares the shape {}, {}", shape_text(array->shape), why));
  };
  const bool is_contiguous = bytes <= max_array_bytes && array->locate(Shape(grid.size())).is_slab;
  if (bytes > max_array_bytes || (chunks > max_array_chunks && !is_contiguous)) {
    throw too_large(
        fmt::format("but the limit is {} TiB in {}", max_array_bytes >> 40, count_of(max_array_chunks, "chunk")));
  }
  if (bytes <= max_unprobed_bytes && axes.size("N") <= max_unprobed_units) return;
  for (uint64_t probe = 1; probe <= probed_chunks; ++probe) {
    if (array->locate(cell_at((chunks - 1) * probe / probed_chunks, grid)).file) return;
  }
  throw too_large("but almost none of its chunks are stored");
}

void ChunkPlan::plan_parts() {
  const size_t rank = grid.size();
  const bool is_small = axes.size("TZCHW") * coding.stored.bytes() <= max_undivided_unit_bytes;
  unit_grid = part_shape = part_grid = Shape(rank, 1);
  for (size_t axis = 0; axis < rank; ++axis) {
    const uint64_t size = axes.shape[axis];
    if (axes.letters[axis] == 'N') {
      unit_grid[axis] = size;
    } else {
      part_shape[axis] = is_small || axes.letters[axis] == 'C' ? size : std::min(size, array->chunk_shape[axis]);
    }
  }
  for (const char letter : {'W', 'H', 'Z', 'T'}) {
    const size_t axis = axes.letters.find(letter);
    if (axis == std::string::npos) continue;
    const uint64_t times = std::max<uint64_t>(wanted_part_bytes / bytes_in(part_shape, coding.stored), 1);
    part_shape[axis] = std::min(part_shape[axis] * times, axes.shape[axis]);
    part_grid[axis] = (axes.shape[axis] - 1) / part_shape[axis] + 1;
  }
  part_bytes = bytes_in(part_shape, coding.stored);
}

uint64_t ChunkPlan::end_of_cell(size_t axis, uint64_t step) const {
  const uint64_t end = (cell_of(axis, step) + 1) * array->chunk_shape[axis];
  const std::optional<Shape>& taken = steps.taken[axis];
  return taken ? static_cast<uint64_t>(std::ranges::lower_bound(*taken, end) - taken->begin())
               : std::min(end, axes.shape[axis]);
}

bool ChunkPlan::is_written(const Shape& unit, PixelSink& sink) const {
  Shape others = grid;
  for (size_t axis = 0; axis < grid.size(); ++axis) others[axis] = axes.letters[axis] == 'N' ? 1 : grid[axis];
  Shape position(grid.size());
  do {
    sink.poll();
    Shape cell = position;
    for (size_t axis = 0; axis < grid.size(); ++axis)
      cell[axis] += axes.letters[axis] == 'N' ? cell_of(axis, unit[axis]) : 0;
    if (array->locate(cell).file) return true;
  } while (next_cell(position, others));
  return false;
}

const ChunkLayer::Chunk* ChunkLayer::get(const ChunkPlan& plan, const Shape& cell, bool waits, Buffer& scratch) {
  std::unique_lock listing(mutex_);
  Chunk& chunk = chunks_[index_of_cell(cell, plan.grid)];
  listing.unlock();
  while (!chunk.is_done) {
    const std::unique_lock decoding(chunk.decoding, std::try_to_lock);
    if (!decoding && !waits) return nullptr;
    if (!decoding) {  // The lock is given up before this thread asks for a core again.
      const Waiting waiting;
      const std::lock_guard until_done(chunk.decoding);
    } else if (!chunk.is_done) {
      try {
        chunk.is_stored = blaming_no_file_for_shortage([&] { return plan.load(cell, chunk.bytes, scratch); });
      } catch (const BadImage&) {  // Any other failure says nothing of the chunk, so the next unit tries again.
        chunk.error = std::current_exception();
      }
      chunk.is_done = true;
    }
  }
  return &chunk;
}

}  // namespace pixstat::inline formats
