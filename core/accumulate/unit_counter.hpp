#pragma once

#include <optional>

#include "core/accumulate/image_buffer.hpp"
#include "core/accumulate/memory_claim.hpp"
#include "core/document/tally.hpp"
#include "core/formats/registry.hpp"
#include "core/scan/context.hpp"

namespace pixstat {

/// Takes one image from its decoder: converts each block's colours, and counts it or places it in a ImageBuffer.
/// Nothing reaches the totals unless `finish` is reached, so a damaged image is never partly in.
class UnitCounter final : public PixelSink {
 public:
  UnitCounter(const ScanContext& context, const Item& item) : context_(context), item_(item) {}

  void decode(const Format& format, const ByteSource& file);
  void take(const ImageInfo& info, const uint8_t* pixels);
  /// For memory that is not the decoder's, and so not under its limit.
  void claim(uint64_t bytes) { memory_.add(bytes); }
  ImageStats finish(Fingerprint fingerprint);

  void begin(const ImageInfo& info) override;
  void reserve(uint64_t bytes) override { memory_.add_for_decoding(bytes); }
  void consume(const PixelBlock& block) override;
  bool takes_planes() const override;
  std::optional<Window> window() const override { return frame_ ? std::optional(frame_->window()) : std::nullopt; }
  void in_parts(size_t count, const std::function<void(size_t, PixelSink&)>& decode_part) override;
  void note(Note note) override;
  void poll() override { context_.poll(); }

 private:
  const Options& options() const { return context_.request.options; }
  void load_mask();
  void count(const PixelBlock& block);

  const ScanContext& context_;
  const Item& item_;
  MemoryClaim memory_;
  Orientation orientation_;
  std::optional<Raster> mask_;
  /// As the file has it, whatever --nodata says.
  ImageInfo info_;
  std::optional<Recolor> recolor_;
  // One of these two takes the pixels. An image's parts share its frame.
  std::optional<PixelCounter> counter_;
  std::shared_ptr<ImageBuffer> frame_;
  uint64_t samples_seen_ = 0;
  std::vector<Note> notes_;
};

}  // namespace pixstat
