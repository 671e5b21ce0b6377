#pragma once

#include <vector>

#include "core/formats/images/fast_jpeg/kernels.hpp"

namespace pixstat::fast_jpeg {

/// Turns MCUs into pixels, and hands each row of MCUs to the sink while it is in the cache. It computes only what the
/// sink's window needs.
class RowBuilder {
 public:
  RowBuilder(const Frame& frame, PixelSink& sink);

  /// What has been added to each coefficient of a component.
  using Biases = std::array<uint16_t, 3>;

  /// Takes the next MCUs, with each block in zigzag order. Throws Irregular.
  void add(const uint16_t* slots, size_t mcus, Biases biases);
  size_t delivered() const { return delivered_; }

 private:
  /// The latest rows of one component.
  struct Plane {
    std::array<uint16_t, block_slots> quantizers;
    size_t kept_rows;
    size_t stride;
    Buffer samples;

    uint8_t* row(size_t y) { return samples.data() + y % kept_rows * stride + kernel_overrun; }
  };

  void transform(const uint16_t* slots, Span columns, Biases biases);
  void repeat_chroma_edges();
  void convert(size_t y, uint8_t* pixels);
  void deliver_rows();

  const Frame& frame_;
  PixelSink& sink_;
  Window window_;
  /// The MCUs that the window's pixels depend on.
  Window needed_;
  std::vector<Plane> planes_;
  Buffer pixels_;

  size_t mcu_column_ = 0;
  size_t mcu_row_ = 0;
  size_t delivered_ = 0;
};

}  // namespace pixstat::fast_jpeg
