#include "core/accumulate/slice_buffers.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline accumulate {

SliceBuffers::SliceBuffers(const ImageInfo& info, Orientation orientation, const Recolor& recolor,
                           std::shared_ptr<Mask> mask, const CountOptions& options, MemoryClaim& memory)
    : info_(info), orientation_(orientation), mask_(std::move(mask)), options_(options), memory_(memory) {
  if (mask_ && mask_->size() != std::max<size_t>(info.depth, 1)) {
    const std::string own =
        info.depth == 0 ? "is a clip, whose frames share a mask of one slice" : "has " + count_of(info.depth, "slice");
    throw BadImage(ProblemKind::mismatch,
                   fmt::format("it {}, and its mask {}{}", own, info.depth == 0 ? "has " : "", mask_->size()));
  }
  window_ = slice_at(0, recolor).buffer->window();
}

std::optional<Raster> SliceBuffers::take_mask(size_t z) const {
  if (!mask_) return std::nullopt;
  if (info_.depth != 0) return std::move(mask_->at(z));
  const Raster& shared = mask_->front();
  Raster copy(shared.columns, shared.rows, shared.channels, shared.type);
  std::ranges::copy(shared.bytes(), copy.buffer.data());
  return copy;
}

SliceBuffers::Slice& SliceBuffers::slice_at(size_t z, const Recolor& recolor) {
  const std::lock_guard lock(mutex_);
  if (const auto found = slices_.find(z); found != slices_.end()) return found->second;

  const auto reserve = [&](uint64_t bytes) {
    if (++open_slices_ <= max_open_slices_) return;
    max_open_slices_ = open_slices_;
    if ((claimed_bytes_ += bytes) > limits::decoder_bytes)
      throw too_many_bytes("decoding an image", limits::decoder_bytes);
    if (open_slices_ == 1) memory_.add(bytes);  // It may wait, which must not happen while other threads need the lock.
  };
  ImageBuffer buffer(info_, orientation_, recolor, take_mask(z), options_, reserve);
  slices_[z].buffer.emplace(std::move(buffer));
  return slices_[z];
}

void SliceBuffers::place(const PixelBlock& block, Recolor& recolor, PixelSink& sink) {
  Slice& slice = slice_at(block.z, recolor);
  slice.buffer->place(block, recolor);
  std::unique_lock lock(mutex_);
  if ((slice.pixels += block.width * block.height) != info_.width * info_.height) return;

  lock.unlock();
  PixelCounter counted = slice.buffer->count(sink);
  slice.buffer.reset();
  lock.lock();
  --open_slices_;
  slice.counted.emplace(std::move(counted));
  for (; slices_.contains(next_) && slices_.at(next_).counted; slices_.erase(next_++)) {
    PixelCounter& next = *slices_.at(next_).counted;
    total_ ? total_->merge(std::move(next)) : void(total_.emplace(std::move(next)));
  }
}

}  // namespace pixstat::inline accumulate
