#pragma once

#include <map>
#include <mutex>

#include "core/accumulate/image_buffer.hpp"
#include "core/accumulate/mask.hpp"
#include "core/accumulate/memory_claim.hpp"

namespace pixstat::inline accumulate {

/// Gathers the blocks of a unit's slices, and counts each slice as soon as it is whole. Any thread may call it.
class SliceBuffers {
 public:
  /// `memory` is the unit's. Throws BadImage.
  SliceBuffers(const ImageInfo& info, Orientation orientation, const Recolor& recolor, std::shared_ptr<Mask> mask,
               const CountOptions& options, MemoryClaim& memory);

  /// The part of each slice that is needed.
  Window window() const { return window_; }
  /// Each thread brings its own Recolor.
  void place(const PixelBlock& block, Recolor& recolor, PixelSink& sink);
  /// The sum of the slices, of which none may be missing.
  PixelCounter finish() { return std::move(total_.value()); }

 private:
  struct Slice {
    std::optional<ImageBuffer> buffer;
    uint64_t pixels = 0;
    std::optional<PixelCounter> counted;
  };

  /// All frames of a clip have the same.
  std::optional<Raster> take_mask(size_t z) const;
  Slice& slice_at(size_t z, const Recolor& recolor);

  ImageInfo info_;
  Orientation orientation_;
  std::shared_ptr<Mask> mask_;
  const CountOptions& options_;
  MemoryClaim& memory_;
  Window window_;

  std::mutex mutex_;
  std::map<size_t, Slice> slices_;
  size_t open_slices_ = 0;
  size_t max_open_slices_ = 0;
  uint64_t claimed_bytes_ = 0;
  /// Of the slices before `next_`. They are added in order, for the same last bits at any thread count.
  std::optional<PixelCounter> total_;
  size_t next_ = 0;
};

}  // namespace pixstat::inline accumulate
