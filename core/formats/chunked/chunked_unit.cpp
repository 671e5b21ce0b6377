// Copies the pieces of chunks into a part's slices of H x W x C samples.
#include <array>
#include <atomic>
#include <cstring>

#include "core/base/packing.hpp"
#include "core/formats/chunked/chunk_plan.hpp"
#include "core/formats/no_image.hpp"

namespace pixstat::inline formats {
namespace {

/// One of the nested loops of a copy, with its steps in bytes.
struct CopyLoop {
  uint64_t count = 1;
  uint64_t from = 0;
  uint64_t into = 0;
};

/// Along T, Z, H, W and C.
using CopyLoops = std::array<CopyLoop, 5>;
constexpr std::string_view slice_order = "TZHWC";

template <size_t SampleBytes>
void copy_row(const uint8_t* from, uint8_t* into, CopyLoop columns, CopyLoop channels) {
  const size_t pixel_bytes = channels.count * SampleBytes;
  const bool has_pixels = channels.count == 1 || channels.from == SampleBytes;
  if (has_pixels && columns.from == pixel_bytes && columns.into == pixel_bytes) {
    std::memcpy(into, from, columns.count * pixel_bytes);
    return;
  }
  for (size_t c = 0; c < channels.count; ++c, from += channels.from, into += SampleBytes) {
#pragma GCC unroll 4
    for (size_t x = 0; x < columns.count; ++x)
      std::memcpy(into + x * columns.into, from + x * columns.from, SampleBytes);
  }
}

void copy_box(const uint8_t* from, uint8_t* into, const CopyLoops& loops, size_t sample_bytes) {
  constexpr std::array copiers{copy_row<1>, copy_row<2>, copy_row<4>, copy_row<8>};
  const auto copy = copiers.at(static_cast<size_t>(std::countr_zero(sample_bytes)));
  const auto [times, slices, rows, columns, channels] = loops;
  for (size_t t = 0; t < times.count; ++t) {
    for (size_t z = 0; z < slices.count; ++z) {
      for (size_t y = 0; y < rows.count; ++y) {
        copy(from + t * times.from + z * slices.from + y * rows.from,
             into + t * times.into + z * slices.into + y * rows.into, columns, channels);
      }
    }
  }
}

/// A thread keeps these between parts, since fresh memory costs more than a fast codec.
struct PartBuffers {
  Buffer samples;
  Buffer chunk;
  Buffer scratch;
};
constexpr uint64_t max_kept_buffer_bytes = uint64_t{16} << 20;

/// Steps of one axis that follow each other both in a chunk and in a part.
struct StepRun {
  uint64_t in_chunk;
  uint64_t in_part;
  uint64_t count;
};

/// What a part needs of the chunks at one place along an axis. Only --where makes more than one run.
struct AxisCell {
  uint64_t index;
  std::vector<StepRun> runs;
};

std::vector<AxisCell> cells_along(const ChunkPlan& plan, size_t axis, uint64_t first, uint64_t end) {
  std::vector<AxisCell> cells;
  for (uint64_t step = first; step < end;) {
    const uint64_t index = plan.cell_of(axis, step);
    const uint64_t stored = plan.steps.at(axis, step);
    const uint64_t most = std::min(plan.end_of_cell(axis, step), end) - step;
    uint64_t count = plan.steps.taken[axis] ? 1 : most;
    while (count < most && plan.steps.at(axis, step + count) == stored + count) ++count;
    if (cells.empty() || cells.back().index != index) cells.push_back({index});
    cells.back().runs.push_back({stored % plan.array->chunk_shape[axis], step - first, count});
    step += count;
  }
  return cells;
}

class UnitPart {
 public:
  UnitPart(const ChunkPlan& plan, Shape unit, uint64_t part, PartBuffers& buffers)
      : plan_(plan), buffers_(buffers), first_(std::move(unit)), sizes_(plan.part_shape) {
    const Shape position = cell_at(part, plan.part_grid);
    for (size_t axis = 0; axis < first_.size(); ++axis) {
      first_[axis] += position[axis] * plan.part_shape[axis];
      sizes_[axis] = std::min(sizes_[axis], plan.axes.shape[axis] - first_[axis]);
      cells_.push_back(cells_along(plan, axis, first_[axis], first_[axis] + sizes_[axis]));
    }
  }

  Fingerprint decode(const UnitLayers& layers, PixelSink& sink) {
    buffers_.samples.resize(product_of(sizes_) * plan_.coding.stored.bytes());
    Shape counts;
    for (const auto& cells : cells_) counts.push_back(cells.size());
    std::vector<Shape> busy;
    Shape own(counts.size());
    do {
      sink.poll();
      if (!layers.own) {
        place(own, plan_.load(in_grid(own), buffers_.chunk, buffers_.scratch) ? buffers_.chunk.data() : nullptr);
      } else if (!place_shared(*layers.own, own, false)) {
        busy.push_back(own);
      }
    } while (next_cell(own, counts));
    for (const Shape& left : busy) await_shared(layers, left);

    plan_.coding.convert(buffers_.samples);
    consume(sink);
    return Fingerprint::of(buffers_.samples.bytes());
  }

  /// The samples that lay in no stored chunk.
  uint64_t unstored() const { return unstored_; }

 private:
  /// `own` numbers a chunk among those of the part, here and below.
  Shape in_grid(Shape own) const {
    for (size_t axis = 0; axis < own.size(); ++axis) own[axis] = cells_[axis][own[axis]].index;
    return own;
  }

  /// False if another thread is decoding it. A damaged chunk is reported in the second round, whoever decoded it.
  bool place_shared(ChunkLayer& layer, const Shape& own, bool waits) {
    const ChunkLayer::Chunk* const chunk = layer.get(plan_, in_grid(own), waits, buffers_.scratch);
    if (chunk == nullptr || (chunk->error && !waits)) return false;
    if (chunk->error) std::rethrow_exception(chunk->error);
    place(own, chunk->is_stored ? chunk->bytes.bytes().data() : nullptr);
    return true;
  }

  void await_shared(const UnitLayers& layers, const Shape& own) {
    if (place_shared(*layers.own, own, false)) return;
    if (layers.next) {
      Shape ahead = in_grid(own);
      for (size_t axis = 0; axis < ahead.size(); ++axis) {
        if (plan_.axes.letters[axis] == 'N') ahead[axis] = plan_.cell_of(axis, layers.next->first_unit[axis]);
      }
      layers.next->get(plan_, ahead, false, buffers_.scratch);
    }
    place_shared(*layers.own, own, true);
  }

  /// `chunk` is null for a missing one.
  void place(const Shape& own, const uint8_t* chunk) {
    Shape counts(own.size());
    for (size_t axis = 0; axis < own.size(); ++axis) counts[axis] = cells_[axis][own[axis]].runs.size();
    Shape runs(own.size());
    do place_box(own, runs, chunk);
    while (next_cell(runs, counts));
  }

  void place_box(const Shape& own, const Shape& runs, const uint8_t* chunk) {
    const size_t sample_bytes = plan_.coding.stored.bytes();
    CopyLoops loops;
    for (size_t i = loops.size(), bytes = sample_bytes; i-- > 0; bytes *= along(slice_order[i]).second)
      loops.at(i).into = bytes;
    const uint8_t* from = chunk != nullptr ? chunk : as_bytes(plan_.array->fill).data();
    uint8_t* into = buffers_.samples.data();
    for (size_t axis = 0; axis < own.size(); ++axis) {
      const StepRun& run = cells_[axis][own[axis]].runs[runs[axis]];
      const uint64_t stride = chunk != nullptr ? plan_.strides[axis] : 0;
      from += run.in_chunk * stride;
      if (plan_.axes.letters[axis] == 'N') continue;
      CopyLoop& loop = loops.at(slice_order.find(plan_.axes.letters[axis]));
      loop.count = run.count;
      loop.from = stride;
      into += run.in_part * loop.into;
    }
    copy_box(from, into, loops, sample_bytes);
    if (chunk == nullptr)
      unstored_ += loops[0].count * loops[1].count * loops[2].count * loops[3].count * loops[4].count;
  }

  /// Where the part begins on this axis, and its size.
  std::pair<uint64_t, uint64_t> along(char letter) const {
    const size_t axis = plan_.axes.letters.find(letter);
    if (axis == std::string::npos) return {0, 1};
    return {first_[axis], sizes_[axis]};
  }

  void consume(PixelSink& sink) const {
    const auto [x, width] = along('W');
    const auto [y, height] = along('H');
    const auto [first_z, slices] = along('Z');
    const auto [first_t, times] = along('T');
    PixelBlock block{buffers_.samples.data(), width * plan_.info.pixel_bytes(), width, height, x, y};
    for (size_t i = 0; i < times * slices; ++i, block.data += height * block.stride_bytes) {
      block.z = (first_t + i / slices) * plan_.axes.size("Z") + first_z + i % slices;
      sink.consume(block);
    }
  }

  const ChunkPlan& plan_;
  PartBuffers& buffers_;
  Shape first_;
  Shape sizes_;
  std::vector<std::vector<AxisCell>> cells_;
  uint64_t unstored_ = 0;
};

class ChunkedUnit final : public Unit {
 public:
  ChunkedUnit(std::shared_ptr<const ChunkPlan> plan, Shape position, UnitLayers layers)
      : plan_(std::move(plan)), position_(std::move(position)), layers_(std::move(layers)) {}

  /// A layer's last unit answers for all of it, so that batches end where layers do. Any other unit counts as the part
  /// that it will need, which bounds the files that waiting units keep open or in memory.
  size_t held_bytes() const override {
    if (!layers_.own) return plan_->part_bytes;
    return layers_.is_last ? plan_->layer_bytes : 0;
  }

  Fingerprint decode(UnitSink& sink) override {
    if (plan_->leaves_out_unwritten && !plan_->is_written(position_, sink)) throw NeverWritten();
    unstored_ = 0;
    sink.begin(plan_->info);
    sink.reserve(std::max(plan_->part_bytes, plan_->chunk_bytes));
    const Fingerprint fingerprint = decode_parts(sink);
    if (plan_->steps.lacks_coordinate) sink.note(Note::without_coordinate);
    if (has_disputed_) sink.note(plan_->coding.disputed->note);
    const uint64_t samples = plan_->axes.size("TZCHW");
    if (unstored_ == samples) sink.note(Note::no_stored_chunk);
    sink.note_filled(unstored_ > 0 && plan_->coding.counts(plan_->array->fill) ? unstored_.load() : 0, samples);
    return fingerprint;
  }

 private:
  Fingerprint decode_parts(PixelSink& sink) {
    const uint64_t parts = product_of(plan_->part_grid);
    if (parts == 1) return decode_part(0, sink);

    Fingerprint sum;
    std::mutex mutex;
    // In rounds, since the sums of waiting parts keep malloc from reusing the aligned buffers that Blosc frees.
    constexpr uint64_t round = 128;
    for (uint64_t first = 0; first < parts; first += round) {
      sink.in_parts(std::min(round, parts - first), [&](size_t i, PixelSink& part_sink) {
        const Fingerprint placed = Fingerprint::of(as_bytes(packed(first + i, decode_part(first + i, part_sink))));
        const std::lock_guard lock(mutex);
        sum += placed;
      });
    }
    return sum;
  }

  Fingerprint decode_part(uint64_t part, PixelSink& sink) {
    thread_local PartBuffers kept;
    PartBuffers buffers = std::move(kept);
    UnitPart unit_part(*plan_, position_, part, buffers);
    const Fingerprint fingerprint = unit_part.decode(layers_, sink);
    unstored_ += unit_part.unstored();
    if (!has_disputed_ && plan_->coding.has_disputed(buffers.samples.bytes())) has_disputed_ = true;
    if (std::max(plan_->part_bytes, plan_->chunk_bytes) <= max_kept_buffer_bytes) kept = std::move(buffers);
    return fingerprint;
  }

  std::shared_ptr<const ChunkPlan> plan_;
  Shape position_;
  UnitLayers layers_;
  std::atomic<bool> has_disputed_ = false;
  std::atomic<uint64_t> unstored_ = 0;
};

}  // namespace

std::unique_ptr<Unit> chunked_unit(std::shared_ptr<const ChunkPlan> plan, Shape position, UnitLayers layers) {
  return std::make_unique<ChunkedUnit>(std::move(plan), std::move(position), std::move(layers));
}

}  // namespace pixstat::inline formats
