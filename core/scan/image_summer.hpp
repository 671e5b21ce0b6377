#pragma once

#include <optional>

#include "core/document/tally.hpp"
#include "core/image/color.hpp"
#include "core/image/pixels.hpp"
#include "core/scan/context.hpp"
#include "core/scan/memory_claim.hpp"
#include "core/stats/image_sums.hpp"

namespace pixstat {

/// Takes one image from its decoder: converts each block's colours, and sums it. Nothing reaches the totals unless
/// `finish` is reached, so a damaged image is never partly in.
class ImageSummer final : public PixelSink {
 public:
  explicit ImageSummer(const ScanContext& context) : context_(context) {}

  void begin(const ImageInfo& info) override;
  void reserve(uint64_t bytes) override;
  void consume(const PixelBlock& block) override;
  bool takes_planes() const override { return !recolor_->mixes_samples(); }
  void in_parts(size_t count, const std::function<void(size_t, PixelSink&)>& decode_part) override;
  void note(Note note) override;
  void poll() override { context_.poll(); }

  /// For memory that is not the decoder's, and so not under its limit.
  void claim(uint64_t bytes) { memory_.add(bytes); }
  ImageStats finish(Fingerprint fingerprint);

 private:
  const ScanContext& context_;
  MemoryClaim memory_;
  /// As the file has it, whatever --nodata says.
  ImageInfo info_;
  std::optional<Recolor> recolor_;
  std::optional<ImageSums> sums_;
  uint64_t samples_seen_ = 0;
  std::vector<Note> notes_;
};

}  // namespace pixstat
