#include "core/accumulate/unit_counter.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>

#include "core/base/error.hpp"
#include "core/base/shortage.hpp"
#include "core/base/working.hpp"
#include "core/image/alpha_grades.hpp"

namespace pixstat::inline accumulate {
namespace {

/// Converted pixels should still be in the cache when they are summed.
constexpr size_t run_bytes = size_t{256} << 10;
/// Bounds the sums that wait to be merged. With histograms or a covariance, each is far larger.
constexpr size_t parts_at_once = 512;
constexpr size_t detailed_parts_at_once = 64;

/// Runs the tasks side by side, and rethrows the error of the first that failed, whatever the thread count.
void run_side_by_side(size_t count, const std::function<void(size_t)>& task) {
  std::vector<std::exception_ptr> errors(count);
  const auto run = [&, owner = Working::current()](size_t i) {
    try {
      const Working working(owner);
      blaming_no_file_for_shortage([&] { task(i); });
    } catch (...) {
      errors[i] = std::current_exception();
    }
  };
  // Isolated, so that while this thread waits it starts on no other unit: its buffers are in use.
  tbb::this_task_arena::isolate([&] {
    const Waiting waiting;
    tbb::parallel_for(size_t{0}, count, run, tbb::simple_partitioner());
  });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace

UnitStats UnitCounter::count(Unit& unit, Mask mask, LabelOdds odds) {
  odds_ = odds;
  mask_ = mask.empty() ? nullptr : std::make_shared<Mask>(std::move(mask));
  const Fingerprint fingerprint = unit.decode(*this);
  const uint64_t slices = info_.depth != 0 ? info_.depth : std::max<size_t>(slices_seen_, 1);
  if (!recolor_ || samples_seen_ != info_.width * info_.height * info_.samples * slices) {
    throw BadImage(ProblemKind::corrupt, "it has fewer pixels than its width and height need");
  }
  KindTotals totals = take_counter().value().finish(fingerprint);
  if (is_clip()) std::tie(totals.clips, totals.frames) = std::pair(1U, slices);
  if (info_.depth > 1) std::tie(totals.volumes, totals.slices) = std::pair(1U, slices);
  if (const auto doubt = doubt_about_padding(info_, orientation_, *recolor_, options_)) note(*doubt);
  if (sample_) totals.extras.suspicions = suspicions(totals.channels);
  totals.chunked_samples = chunked_samples_;
  totals.filled_samples = filled_samples_;
  if (channel_names_.size() != recolor_->kind().channels) channel_names_.clear();
  const auto [width, height] = upright_size(info_, orientation_);
  Kind kind = recolor_->kind();
  if (has_graded_alpha_) kind.alpha = Alpha::graded;
  return {.kind = kind,
          .totals = std::move(totals),
          .width = static_cast<uint32_t>(width),
          .height = static_cast<uint32_t>(height),
          .appearance = probe_ ? std::optional(probe_->finish()) : std::nullopt,
          .notes = std::move(notes_),
          .channel_names = std::move(channel_names_),
          .hashes = hasher_ ? hasher_->finish() : ImageHashes(),
          .header_class = std::move(info_.header_class),
          .classes = classes_ ? std::optional(classes_->finish()) : std::nullopt};
}

/// Not where the user, or the file with a mask of its own, has said which values count, or where they are
/// blended.
bool UnitCounter::looks_at_values() const {
  return (bytes_of(info_.type) > 1 || info_.padding) && !options_.nodata && !options_.background && !options_.clip &&
         !mask_ && info_.shown == nullptr && !(options_.blend && info_.has_transparency());
}

bool UnitCounter::looks_at_alpha() const {
  return info_.has_transparency() && !options_.blend && options_.color != ColorMode::bands;
}

/// The answer errs towards yes, since NaN and a crop also lower the counts.
bool UnitCounter::uses_own_nodata(const std::vector<ChannelStats>& channels) const {
  const uint64_t pixels = samples_seen_ / info_.samples;
  return std::isfinite(info_.nodata.value_or(NAN)) &&
         std::ranges::any_of(channels, [&](const ChannelStats& channel) { return channel.moments.count != pixels; });
}

Suspicions UnitCounter::suspicions(const std::vector<ChannelStats>& channels) {
  Suspicions found;
  const ImageInfo& info = sample_->info();
  const Bytes sample = sample_->finish();
  if (looks_at_alpha() && !has_graded_alpha_) look_for_picture_in_alpha(info, sample, found);
  if (!looks_at_values()) return found;
  if (uses_own_nodata(channels)) {
    found.with_own_nodata = 1;
    return found;
  }
  look_for_padding(info, sample, found);
  const bool sums_are_of_stored = !buffers_ && !recolor_->mixes_samples() && recolor_->rescale().is_identity();
  if (bytes_of(info.type) > 1)
    look_for_spikes(info, sample, std::span(channels).first(sums_are_of_stored ? channels.size() : 0), found);
  return found;
}

void UnitCounter::make_buffers() {
  buffers_ = std::make_shared<SliceBuffers>(info_, orientation_, *recolor_, mask_, options_, memory_);
}

std::optional<PixelCounter> UnitCounter::take_counter() {
  if (buffers_) return buffers_->finish();
  return std::move(counter_);
}

void UnitCounter::orient(const std::function<Orientation()>& read, bool always_turns) {
  if ((needs_buffers() || options_.hashes) && (options_.exif || always_turns)) orientation_ = read();
}

void UnitCounter::decode_and_hash(const std::function<void()>& decode,
                                  const std::function<void(const std::function<void()>&)>& hash) {
  std::atomic<bool> has_failed = false;
  const auto poll_hashing = [&] {
    if (has_failed) throw cancelled();  // The decoder's error comes first, so this one is never seen.
    poll();
  };
  run_side_by_side(2, [&](size_t task) {
    try {
      task == 0 ? decode() : hash(poll_hashing);
    } catch (...) {
      has_failed = true;
      throw;
    }
  });
}

void UnitCounter::note_filled(uint64_t filled, uint64_t samples) {
  filled_samples_ = filled;
  chunked_samples_ = samples;
}

void UnitCounter::begin(const ImageInfo& info) {
  check_limits(info);
  info_ = info;
  if (info.channel_names != nullptr) channel_names_ = *info.channel_names;
  ImageInfo counted = info;
  if (options_.nodata) counted.nodata = options_.nodata;
  if (options_.stored && counted.rescale) counted.rescale = Rescale();
  if (options_.blend) counted.alpha_is_doubtful = false;
  recolor_.emplace(counted, options_.color, options_.blend, options_.nodata_high);
  const bool hides_by_band = info.shown != nullptr && info.shown->channels > 1 && !recolor_->mixes_samples();
  if (hides_by_band && (needs_buffers() || !PixelCounter::takes_planes(options_))) {
    throw BadImage(
        ProblemKind::unsupported,
        "its bands have different masks or nodata values. That does not work with resizing, cropping, a letterbox, a "
        "mask, a background, histograms, the covariance or the audit; to ignore them, set the option nodata to none");
  }
  if (!buffers_ && needs_buffers() && !is_clip()) make_buffers();
  if (!buffers_ && !needs_buffers())
    counter_.emplace(recolor_->kind(),
                     SampleFormat{recolor_->type(), recolor_->samples(), recolor_->nodata(), recolor_->rescale()},
                     options_);
  const auto needed = buffers_ ? std::optional(buffers_->window()) : std::nullopt;
  if (probing_ && probing_(info.header_class)) probe_ = std::make_unique<AppearanceProbe>(info, needed);
  if (!is_part_ && !is_clip() && (looks_at_values() || looks_at_alpha()))
    sample_ = std::make_shared<PixelSample>(info, needed);
  if (options_.hashes && !is_clip() && !hasher_) hasher_ = std::make_unique<ImageHasher>(info, *recolor_);
  if (odds_ != LabelOdds::never)
    classes_ =
        std::make_unique<ClassCounter>(info, odds_, needs_buffers() ? &options_.preprocessing : nullptr, orientation_);
}

std::optional<Window> UnitCounter::window() const {
  return buffers_ && !options_.hashes ? std::optional(buffers_->window()) : std::nullopt;
}

bool UnitCounter::takes_planes() const {
  return counter_ && !hasher_ && info_.shown == nullptr && !recolor_->mixes_samples() &&
         PixelCounter::takes_planes(options_) && (!classes_ || classes_->takes_planes());
}

void UnitCounter::consume(const PixelBlock& block) {
  if (probe_) probe_->consume(block);
  if (sample_) sample_->consume(block);
  if (hasher_) hasher_->consume(block, *recolor_);
  if (classes_) classes_->consume(block);
  if (recolor_->kind().alpha != Alpha::none && !has_graded_alpha_)
    has_graded_alpha_ = has_graded_alpha(block, recolor_->kind(), recolor_->nodata());
  if (!buffers_ && !counter_) make_buffers();
  if (buffers_) {
    poll();
    buffers_->place(block, *recolor_, *this);
  } else if (info_.shown != nullptr) {
    count_shown(block);
  } else {
    count_block(block);
  }
  samples_seen_ += block.width * block.height * (block.plane ? 1 : info_.samples);
  slices_seen_ = std::max(slices_seen_, block.z + 1);
}

void UnitCounter::count_block(const PixelBlock& block) {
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

void UnitCounter::count_shown(const PixelBlock& block) {
  const Raster& shown = *info_.shown;
  const bool by_band = shown.channels > 1 && !recolor_->mixes_samples();
  const size_t pixel_bytes = info_.pixel_bytes();
  const size_t size = by_band ? bytes_of(info_.type) : pixel_bytes;
  const size_t marks_at_once = by_band ? 1 : shown.channels;
  for (size_t y = 0; y < block.height; ++y) {
    poll();
    for (size_t band = 0; band < (by_band ? shown.channels : 1); ++band) {
      const uint8_t* const row = block.data + y * block.stride_bytes + band * size;
      const uint8_t* marks = shown.at(block.x, block.y + y * block.y_step) + band;
      shown_samples_.resize(block.width * size);
      size_t kept = 0;
      for (size_t x = 0; x < block.width; ++x, marks += block.x_step * shown.channels) {
        if (std::find(marks, marks + marks_at_once, 0) == marks + marks_at_once)
          std::copy_n(row + x * pixel_bytes, size, shown_samples_.data() + size * kept++);
      }
      if (kept == 0) continue;
      counter_->consume(recolor_->apply(shown_samples_.bytes().first(kept * size)),
                        by_band ? std::optional(band) : std::nullopt);
    }
  }
}

struct UnitCounter::Part {
  std::optional<PixelCounter> counter;
  std::unique_ptr<AppearanceProbe> probe;
  uint64_t samples_seen = 0;
  size_t slices_seen = 0;
  std::unique_ptr<ImageHasher> hasher;
  bool has_graded_alpha = false;
  std::unique_ptr<ClassCounter> classes;
};

void UnitCounter::merge(Part& part) {
  if (part.counter)
    counter_ ? counter_->merge(std::move(*part.counter)) : void(counter_.emplace(std::move(*part.counter)));
  if (part.probe) probe_->merge(*part.probe);
  if (part.hasher) hasher_->merge(*part.hasher);
  if (part.classes) classes_->merge(*part.classes);
  has_graded_alpha_ = has_graded_alpha_ || part.has_graded_alpha;
  samples_seen_ += part.samples_seen;
  slices_seen_ = is_clip() ? slices_seen_ + part.slices_seen : std::max(slices_seen_, part.slices_seen);
}

void UnitCounter::in_parts(size_t count, const std::function<void(size_t, PixelSink&)>& decode_part) {
  const size_t at_once = PixelCounter::takes_planes(options_) && !hasher_ ? parts_at_once : detailed_parts_at_once;
  for (size_t first = 0; first < count; first += at_once) {
    std::vector<Part> parts(std::min(at_once, count - first));
    run_side_by_side(parts.size(), [&](size_t i) {
      UnitCounter part(
          options_, [&](const std::string& /*header_class*/) { return probe_ != nullptr; }, stop_);
      part.is_part_ = true;
      part.buffers_ = buffers_;
      part.mask_ = mask_;
      part.sample_ = sample_;
      part.orientation_ = orientation_;
      if (hasher_) part.hasher_ = hasher_->for_part();
      if (classes_) part.classes_ = classes_->for_part();
      part.begin(info_);
      decode_part(first + i, part);
      parts[i] = {buffers_ ? std::nullopt : part.take_counter(),
                  std::move(part.probe_),
                  part.samples_seen_,
                  part.slices_seen_,
                  std::move(part.hasher_),
                  part.has_graded_alpha_,
                  std::move(part.classes_)};
    });
    for (Part& part : parts) merge(part);  // In order, for the same last bits at any thread count.
  }
}

void UnitCounter::note(Note note) {
  const bool is_fixed = (note == Note::alpha_dropped && options_.color == ColorMode::bands) ||
                        (note == Note::unwritten_pieces && options_.nodata == 0);
  if (!is_fixed) notes_.push_back(note);
}

void UnitCounter::poll() {
  if (stop_.stop_requested()) throw cancelled();
  Working::poll();
}

}  // namespace pixstat::inline accumulate
