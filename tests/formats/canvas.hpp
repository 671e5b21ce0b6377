#pragma once

#include <vector>

#include "core/base/error.hpp"
#include "core/image/pixels.hpp"

namespace pixstat::test {

/// Puts the blocks back together, as stored.
class Canvas : public PixelSink {
 public:
  ImageInfo info;
  std::vector<uint16_t> values;
  std::vector<Note> notes;

  void begin(const ImageInfo& image) override {
    check_limits(image);
    info = image;
    values.resize(info.width * info.height * info.samples);
  }
  void consume(const PixelBlock& block) override {
    for (size_t y = 0; y < block.height; ++y) {
      const uint8_t* sample = block.data + y * block.stride_bytes;
      for (size_t i = 0; i < block.width * info.samples; ++i, sample += bytes_of(info.type)) {
        const size_t pixel = (block.y + y * block.y_step) * info.width + block.x + i / info.samples * block.x_step;
        values.at(pixel * info.samples + i % info.samples) =
            info.type == SampleType::uint8 ? *sample : load_little_endian<uint16_t>(sample);
      }
    }
  }
  void reserve(uint64_t /*bytes*/) override {}
  bool takes_planes() const override { return false; }
  void in_parts(size_t count, const std::function<void(size_t, PixelSink&)>& decode_part) override {
    for (size_t part = 0; part < count; ++part) decode_part(part, *this);
  }
  void note(Note note) override { notes.push_back(note); }
};

}  // namespace pixstat::test
