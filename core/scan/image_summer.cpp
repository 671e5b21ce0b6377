#include "core/scan/image_summer.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

namespace pixstat {
namespace {

/// Converted pixels should still be in the cache when they are summed.
constexpr size_t run_bytes = size_t{256} << 10;
/// Bounds the sums that wait to be merged.
constexpr size_t parts_at_once = 512;

}  // namespace

void ImageSummer::begin(const ImageInfo& info) {
  check_limits(info);
  info_ = info;
  const Options& options = context_.request.options;
  ImageInfo counted = info;
  if (options.nodata) counted.nodata = options.nodata;
  recolor_.emplace(counted, options.color);
  sums_.emplace(recolor_->type(), recolor_->samples(), recolor_->nodata());
}

void ImageSummer::reserve(uint64_t bytes) {
  if (bytes > limits::decoder_bytes) throw too_many_bytes("decoding an image", limits::decoder_bytes);
  memory_.add(bytes);
}

void ImageSummer::consume(const PixelBlock& block) {
  const size_t pixel_bytes = block.plane ? bytes_of(info_.type) : info_.pixel_bytes();
  const size_t row_bytes = block.width * pixel_bytes;
  const bool packed = block.stride_bytes == row_bytes;
  const size_t step = std::max<size_t>(run_bytes / pixel_bytes, 1024) * pixel_bytes;
  for (size_t y = 0; y < (packed ? 1 : block.height); ++y) {
    const Bytes run(block.data + y * block.stride_bytes, packed ? block.height * row_bytes : row_bytes);
    for (size_t at = 0; at < run.size(); at += step) {
      poll();
      sums_->consume(recolor_->apply(run.subspan(at, std::min(step, run.size() - at))), block.plane);
    }
  }
  samples_seen_ += block.width * block.height * (block.plane ? 1 : info_.samples);
}

void ImageSummer::in_parts(size_t count, const std::function<void(size_t, PixelSink&)>& decode_part) {
  struct Part {
    std::optional<ImageSums> sums;
    uint64_t samples_seen = 0;
    std::exception_ptr error;
  };
  for (size_t first = 0; first < count; first += parts_at_once) {
    std::vector<Part> parts(std::min(parts_at_once, count - first));
    const auto decode = [&](size_t i) {
      try {
        const CoreShare::Turn turn(context_.request.cores);
        ImageSummer summer(context_);
        summer.begin(info_);
        decode_part(first + i, summer);
        parts[i] = {std::move(summer.sums_), summer.samples_seen_};
      } catch (...) {
        parts[i].error = std::current_exception();
      }
    };
    // Isolated, so that while this thread waits it starts on no other image: its buffers are in use.
    tbb::this_task_arena::isolate([&] {
      const CoreShare::Pause pause;
      tbb::parallel_for(size_t{0}, parts.size(), decode, tbb::simple_partitioner());
    });
    for (const Part& part : parts) {  // In order, for the same last bits and the same fault at any thread count.
      if (part.error) std::rethrow_exception(part.error);
      sums_->merge(*part.sums);
      samples_seen_ += part.samples_seen;
    }
  }
}

void ImageSummer::note(Note note) {
  const Options& options = context_.request.options;
  const bool is_mended = (note == Note::alpha_dropped && options.color == ColorMode::bands) ||
                         (note == Note::unwritten_pieces && options.nodata == 0);
  if (!is_mended) notes_.push_back(note);
}

ImageStats ImageSummer::finish(Fingerprint fingerprint) {
  if (!sums_ || samples_seen_ != info_.width * info_.height * info_.samples) {
    throw BadImage(ProblemKind::corrupt, "its pixels do not fill its size");
  }
  const Kind kind = recolor_->kind();
  return {.kind = kind,
          .totals = {1, fingerprint, sums_->finalize(kind.channels)},
          .has_color = info_.model != ColorModel::gray && info_.model != ColorModel::palette,
          .notes = std::move(notes_)};
}

}  // namespace pixstat
