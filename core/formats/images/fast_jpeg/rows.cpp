#include "core/formats/images/fast_jpeg/rows.hpp"

#include <algorithm>

namespace pixstat::fast_jpeg {
namespace {

Span overlap(Span a, Span b) {
  const size_t first = std::max(a.first, b.first);
  return {first, std::max(first, std::min(a.end(), b.end())) - first};
}

/// Where chroma is subsampled, a pixel also depends on the next one's.
Span mcus_under(Span pixels, size_t luma_blocks) {
  const size_t margin = luma_blocks - 1;
  const size_t side = luma_blocks * block_side;
  const size_t first = (pixels.first - std::min(pixels.first, margin)) / side;
  return {first, (pixels.end() + margin + side - 1) / side - first};
}

}  // namespace

RowBuilder::RowBuilder(const Frame& frame, PixelSink& sink)
    : frame_(frame),
      sink_(sink),
      window_(sink.window().value_or(Window{{0, frame.width}, {0, frame.height}})),
      needed_{mcus_under(window_.columns, frame.luma_across), mcus_under(window_.rows, frame.luma_down)},
      pixels_(((frame.mcu_height() + 1) * frame.width + kernel_overrun) * frame.components()) {
  for (size_t component = 0; component < frame.components(); ++component) {
    const size_t mcu_width = component == 0 ? frame.mcu_width() : block_side;
    const size_t mcu_height = component == 0 ? frame.mcu_height() : block_side;
    // With 4:2:0, the last row of pixels waits for the next row of MCUs.
    Plane& plane = planes_.emplace_back(Plane{.kept_rows = mcu_height * frame.luma_down,
                                              .stride = frame.mcus_across() * mcu_width + 2 * kernel_overrun});
    plane.samples.resize(plane.kept_rows * plane.stride);
    for (size_t i = 0; i < block_slots; ++i) plane.quantizers[zigzag_position[i]] = frame.quantizers[component][i];
  }
}

void RowBuilder::add(const uint16_t* slots, size_t mcus, Biases biases) {
  const size_t mcu_slots = frame_.mcu_blocks() * block_slots;
  while (mcus > 0) {
    const size_t count = std::min(mcus, frame_.mcus_across() - mcu_column_);
    const Span columns = overlap({mcu_column_, count}, needed_.columns);
    if (columns.count > 0 && overlap({mcu_row_, 1}, needed_.rows).count > 0)
      transform(slots + (columns.first - mcu_column_) * mcu_slots, columns, biases);
    slots += count * mcu_slots;
    mcus -= count;
    mcu_column_ += count;
    if (mcu_column_ < frame_.mcus_across()) continue;
    if (frame_.luma_across == 2) repeat_chroma_edges();
    deliver_rows();
    mcu_column_ = 0;
    ++mcu_row_;
  }
}

void RowBuilder::transform(const uint16_t* slots, Span columns, Biases biases) {
  std::array<BlockRoute, 6> routes{};
  for (size_t block = 0; block < frame_.mcu_blocks(); ++block) {
    const size_t component = frame_.component_of(block);
    const bool is_luma = component == 0;
    const size_t mcu_width = is_luma ? frame_.mcu_width() : block_side;
    const size_t x = columns.first * mcu_width + (is_luma ? block % frame_.luma_across * block_side : 0);
    const size_t y = (is_luma ? mcu_row_ * frame_.luma_down + block / frame_.luma_across : mcu_row_) * block_side;
    Plane& plane = planes_[component];
    routes[block] = {plane.quantizers.data(), biases[component], plane.row(y) + x, plane.stride, mcu_width};
  }
  if (!inverse_dct(slots, columns.count, std::span(routes).first(frame_.mcu_blocks()))) throw Irregular();
}

void RowBuilder::repeat_chroma_edges() {
  const size_t width = (frame_.width + 1) / 2;
  for (Plane& plane : std::span(planes_).subspan(1)) {
    for (size_t y = 0; y < block_side; ++y) {
      uint8_t* const row = plane.row(mcu_row_ * block_side + y);
      row[-1] = row[0];
      row[width] = row[width - 1];
    }
  }
}

void RowBuilder::convert(size_t y, uint8_t* pixels) {
  const size_t left = window_.columns.first / 2 * 2;
  const size_t width = window_.columns.end() - left;
  const uint8_t* const luma = planes_[0].row(y) + left;
  if (!frame_.has_color) {
    std::copy_n(luma, width, pixels + left);
    return;
  }
  const size_t nearer = y / frame_.luma_down;
  const size_t farther = std::min(y % 2 == 0 ? std::max<size_t>(nearer, 1) - 1 : nearer + 1, (frame_.height - 1) / 2);
  const size_t x = left / frame_.luma_across;
  const auto rows_of = [&](Plane& plane) { return ChromaRows{plane.row(nearer) + x, plane.row(farther) + x}; };
  to_rgb(frame_, luma, rows_of(planes_[1]), rows_of(planes_[2]), width, pixels + 3 * left);
}

void RowBuilder::deliver_rows() {
  const size_t decoded = (mcu_row_ + 1) * frame_.mcu_height();
  const size_t end = decoded >= frame_.height ? frame_.height : decoded - (frame_.luma_down - 1);
  const size_t stride = frame_.width * planes_.size();
  const Span wanted = overlap({delivered_, end - delivered_}, window_.rows);
  for (size_t y = wanted.first; y < wanted.end(); ++y) convert(y, pixels_.data() + (y - delivered_) * stride);
  sink_.consume({.data = pixels_.data(),
                 .stride_bytes = stride,
                 .width = frame_.width,
                 .height = end - delivered_,
                 .y = delivered_});
  delivered_ = end;
}

}  // namespace pixstat::fast_jpeg
