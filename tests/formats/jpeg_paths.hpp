#pragma once

#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "core/formats/images/jpeg.hpp"

namespace pixstat::test {

/// Decodes a JPEG with the fast path or with libjpeg-turbo alone, and keeps all that a scan could tell apart.
class JpegOutcome : public PixelSink {
 public:
  static constexpr uint64_t max_pixels = 64 << 20;

  /// Every seed but 0 picks a window.
  JpegOutcome(Bytes file, bool tries_fast_path, size_t window_seed = 0, uint64_t pixel_limit = max_pixels)
      : window_seed_(window_seed), pixel_limit_(pixel_limit) {
    try {
      fast_rows_ = decode_jpeg(file, *this, tries_fast_path);
    } catch (const BadImage& error) {
      remarks_ = error.what();
      pixels_.clear();
    }
  }

  bool was_fast() const { return fast_rows_ > 0 && fast_rows_ == info_.height; }
  bool was_taken_over() const { return fast_rows_ > 0 && !was_fast(); }
  bool equals(const JpegOutcome& other) const { return remarks_ == other.remarks_ && pixels_ == other.pixels_; }

 private:
  static Span part_of(size_t length, size_t seed) {
    const size_t first = seed * 7919 % length;
    return {first, 1 + seed * 104729 / 7 % (length - first)};
  }

  void begin(const ImageInfo& info) override {
    if (info.width * info.height > pixel_limit_) throw BadImage(ProblemKind::too_large, "too slow to compare");
    info_ = info;
    window_ = {{0, info.width}, {0, info.height}};
    if (window_seed_ != 0) window_ = {part_of(info.width, window_seed_), part_of(info.height, window_seed_ * 3 + 1)};
  }
  /// Rows come in order, so one that came twice or never would shift the rest.
  void consume(const PixelBlock& block) override {
    const size_t end = std::min(block.y + block.height, window_.rows.end());
    for (size_t y = std::max(block.y, window_.rows.first); y < end; ++y) {
      const uint8_t* const row = block.data + (y - block.y) * block.stride_bytes;
      pixels_ += as_text({row + window_.columns.first * info_.samples, window_.columns.count * info_.samples});
    }
  }
  std::optional<Window> window() const override { return window_; }
  void note(Note note) override { remarks_ += std::to_string(static_cast<int>(note)); }
  void reserve(uint64_t /*bytes*/) override {}
  bool takes_planes() const override { return false; }
  void in_parts(size_t /*count*/, const std::function<void(size_t, PixelSink&)>& /*decode_part*/) override {}

  size_t window_seed_;
  uint64_t pixel_limit_;
  ImageInfo info_;
  Window window_;
  size_t fast_rows_ = 0;
  std::string pixels_;
  std::string remarks_;
};

}  // namespace pixstat::test
