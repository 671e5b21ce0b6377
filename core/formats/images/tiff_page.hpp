#pragma once

#include "core/formats/images/tiff_layout.hpp"

namespace pixstat::inline formats {

/// Hands over the pixels of the page that the reader is on, to a sink that has begun. Only a file's first page can be
/// decoded `in_parts`.
void decode_page(const ByteSource& file, const TiffLayout& layout, const TiffReader& tiff, PixelSink& sink,
                 bool in_parts = false);

/// Takes pages for a decoder that makes something else of them. Pages reuse memory, so only the most is announced.
class PageSink : public PixelSink {
 public:
  explicit PageSink(PixelSink& host) : host_(host) {}

  void begin(const ImageInfo& /*info*/) override {}
  void reserve(uint64_t bytes) override {
    if (bytes > reserved_) host_.reserve(bytes - std::exchange(reserved_, bytes));
  }
  bool takes_planes() const override { return false; }
  void in_parts(size_t count, const std::function<void(size_t, PixelSink&)>& decode_part) override {
    for (size_t part = 0; part < count; ++part) decode_part(part, *this);
  }
  void note(Note /*note*/) override {}
  void poll() override { host_.poll(); }

 protected:
  PixelSink& host() const { return host_; }

 private:
  PixelSink& host_;
  uint64_t reserved_ = 0;
};

}  // namespace pixstat::inline formats
