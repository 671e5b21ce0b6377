#include "core/accumulate/unit_counter.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

#include "core/base/path.hpp"
#include "core/scan/current_file.hpp"

namespace pixstat {
namespace {

/// Converted pixels should still be in the cache when they are summed.
constexpr size_t run_bytes = size_t{256} << 10;
/// Bounds the sums that wait to be merged. With details, each is far larger.
constexpr size_t parts_at_once = 512;
constexpr size_t detailed_parts_at_once = 64;

}  // namespace

void UnitCounter::load_mask() {
  if (context_.masks)
    mask_ = context_.masks->load(item_.within().empty() ? name_in(item_.path) : item_.within(), *this);
}

void UnitCounter::decode(const Format& format, const ByteSource& file) {
  const bool can_matter = ImageBuffer::is_needed(options()) || options().audit;
  if (can_matter && (options().exif || format.always_turns)) orientation_ = format.orientation(file);
  load_mask();
  format.decode(file, *this);
}

void UnitCounter::take(const ImageInfo& info, const uint8_t* pixels) {
  load_mask();
  begin(info);
  consume_whole(*this, info, pixels);
}

void UnitCounter::begin(const ImageInfo& info) {
  check_limits(info);
  info_ = info;
  ImageInfo counted = info;
  if (options().nodata) counted.nodata = options().nodata;
  recolor_.emplace(counted, options().color);
  if (!ImageBuffer::is_needed(options())) {
    counter_.emplace(recolor_->kind(), recolor_->type(), recolor_->samples(), recolor_->nodata(), options());
  } else if (!frame_) {
    frame_ = std::make_shared<ImageBuffer>(info, orientation_, *recolor_, std::exchange(mask_, {}), options(), *this);
  }
}

bool UnitCounter::takes_planes() const {
  return !frame_ && !recolor_->mixes_samples() && PixelCounter::takes_planes(options());
}

void UnitCounter::consume(const PixelBlock& block) {
  if (frame_) {
    poll();
    frame_->place(block, *recolor_);
  } else {
    count(block);
  }
  samples_seen_ += block.width * block.height * (block.plane ? 1 : info_.samples);
}

void UnitCounter::count(const PixelBlock& block) {
  const size_t pixel_bytes = block.plane ? bytes_of(info_.type) : info_.pixel_bytes();
  const size_t row_bytes = block.width * pixel_bytes;
  const bool packed = block.stride_bytes == row_bytes;
  const size_t step = std::max<size_t>(run_bytes / pixel_bytes, 1024) * pixel_bytes;
  for (size_t y = 0; y < (packed ? 1 : block.height); ++y) {
    const Bytes run(block.data + y * block.stride_bytes, packed ? block.height * row_bytes : row_bytes);
    for (size_t at = 0; at < run.size(); at += step) {
      poll();
      counter_->consume(recolor_->apply(run.subspan(at, std::min(step, run.size() - at))), block.plane);
    }
  }
}

void UnitCounter::in_parts(size_t count, const std::function<void(size_t, PixelSink&)>& decode_part) {
  struct Part {
    std::optional<PixelCounter> counter;
    uint64_t samples_seen = 0;
    std::exception_ptr error;
  };
  const size_t at_once = PixelCounter::takes_planes(options()) ? parts_at_once : detailed_parts_at_once;
  for (size_t first = 0; first < count; first += at_once) {
    std::vector<Part> parts(std::min(at_once, count - first));
    const auto decode = [&](size_t i) {
      try {
        const CoreShare::Turn turn(context_.request.cores);
        const CurrentFile current_file(context_.request.tag, item_.path);
        UnitCounter unit_counter(context_, item_);
        unit_counter.frame_ = frame_;
        unit_counter.begin(info_);
        decode_part(first + i, unit_counter);
        parts[i] = {std::move(unit_counter.counter_), unit_counter.samples_seen_};
      } catch (...) {
        parts[i].error = std::current_exception();
      }
    };
    // Isolated, so that while this thread waits it starts on no other image: its buffers are in use.
    tbb::this_task_arena::isolate([&] {
      const CoreShare::Pause pause;
      tbb::parallel_for(size_t{0}, parts.size(), decode, tbb::simple_partitioner());
    });
    for (Part& part : parts) {  // In order, for the same last bits and the same fault at any thread count.
      if (part.error) std::rethrow_exception(part.error);
      if (part.counter) counter_->merge(std::move(*part.counter));
      samples_seen_ += part.samples_seen;
    }
  }
}

void UnitCounter::note(Note note) {
  const bool is_mended = (note == Note::alpha_dropped && options().color == ColorMode::bands) ||
                         (note == Note::unwritten_pieces && options().nodata == 0);
  if (!is_mended) notes_.push_back(note);
}

ImageStats UnitCounter::finish(Fingerprint fingerprint) {
  if (!recolor_ || samples_seen_ != info_.width * info_.height * info_.samples) {
    throw BadImage(ProblemKind::corrupt, "its pixels do not fill its size");
  }
  if (frame_) counter_ = frame_->count(*this);
  const auto [width, height] = upright_size(info_, orientation_);
  return {.kind = recolor_->kind(),
          .totals = counter_->finish(fingerprint),
          .width = static_cast<uint32_t>(width),
          .height = static_cast<uint32_t>(height),
          .has_color = info_.model != ColorModel::gray && info_.model != ColorModel::palette,
          .notes = std::move(notes_)};
}

}  // namespace pixstat
