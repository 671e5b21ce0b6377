#include "core/accumulate/image_buffer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/base/error.hpp"

namespace pixstat::inline accumulate {
namespace {

constexpr size_t run_pixels = size_t{64} << 10;

Preprocessor preprocessor_for(const ImageInfo& info, Orientation orientation, const CountOptions& options) {
  const auto [width, height] = upright_size(info, orientation);
  return {options.preprocessing, width, height, options.opencv_resize};
}

/// The padding before the file's rescale. Without --fill, a crop pads with stored zeros.
double stored_padding(const Preprocessing& steps, Rescale rescale) {
  if ((!steps.fill && !steps.letterbox) || rescale.slope == 0) return 0;
  constexpr double largest = std::numeric_limits<double>::max();
  return std::clamp((steps.padding() - rescale.intercept) / rescale.slope, -largest, largest);
}

/// Copies the first `size` bytes of each of `count` pixels.
void copy_pixels(const uint8_t* from, size_t from_step, uint8_t* to, size_t to_step, size_t size, size_t count) {
  if (from_step == size && to_step == size) {
    std::memcpy(to, from, size * count);
    return;
  }
  for (size_t i = 0; i < count; ++i) std::memcpy(to + i * to_step, from + i * from_step, size);
}

}  // namespace

std::optional<Note> doubt_about_padding(const ImageInfo& info, Orientation orientation, const Recolor& recolor,
                                        const CountOptions& options) {
  const Preprocessing& steps = options.preprocessing;
  std::optional<Note> doubt;
  if (steps.fill) {
    const double wanted = stored_padding(steps, recolor.rescale());
    // As far as a half is rounded.
    const double slack = recolor.type() == SampleType::float16 ? 0x1p-11 : 1e-6;
    if (std::abs(nearest_sample(wanted, recolor.type()) - wanted) > slack * std::abs(wanted))
      doubt = Note::padding_rounded;
  } else if (steps.letterbox && (recolor.type() != SampleType::uint8 || !recolor.rescale().is_identity())) {
    doubt = Note::default_padding;
  }
  return doubt && preprocessor_for(info, orientation, options).pads() ? doubt : std::nullopt;
}

ImageBuffer::ImageBuffer(const ImageInfo& info, Orientation orientation, const Recolor& recolor,
                         std::optional<Raster> mask, const CountOptions& options,
                         const std::function<void(uint64_t)>& reserve)
    : stored_pixel_bytes_(info.pixel_bytes()),
      orientation_(orientation),
      kind_(recolor.kind()),
      nodata_(recolor.nodata()),
      rescale_(recolor.rescale()),
      filling_(nearest_sample(stored_padding(options.preprocessing, rescale_), recolor.type())),
      options_(options),
      preprocessor_(preprocessor_for(info, orientation, options)),
      shown_(info.shown),
      mask_(std::move(mask)) {
  const auto [width, height] = upright_size(info, orientation);
  if (mask_ && (mask_->columns.count != width || mask_->rows.count != height)) {
    throw BadImage(ProblemKind::mismatch, fmt::format("it has {} x {} pixels, and its mask {} x {}", width, height,
                                                      mask_->columns.count, mask_->rows.count));
  }
  const bool turns = orientation.code != 1;
  const Span columns = turns ? Span{0, info.width} : preprocessor_.columns();
  const Span rows = turns ? Span{0, info.height} : preprocessor_.rows();
  const size_t pixel_bytes = kind_.channels * bytes_of(recolor.type());
  const bool hides_pixels = recolor.drops_pixels() || shown_ != nullptr;
  const bool is_plain = recolor.type() == SampleType::uint8 && !nodata_ && !hides_pixels;
  reserve((turns ? 2 : 1) * columns.count * rows.count * pixel_bytes +
          preprocessor_.working_bytes(pixel_bytes, is_plain));
  image_.emplace(columns, rows, kind_.channels, recolor.type());
  if (hides_pixels) present_.emplace(columns, rows, 1, SampleType::uint8);
}

void ImageBuffer::place(const PixelBlock& block, Recolor& recolor) {
  const Span columns = image_->columns;
  const auto index_at = [&](size_t x) {
    return std::min((std::max(x, block.x) - block.x + block.x_step - 1) / block.x_step, block.width);
  };
  const size_t first = index_at(columns.first);
  const size_t count = index_at(columns.end()) - first;
  const size_t x = block.x + first * block.x_step;
  const size_t size = image_->pixel_bytes();
  for (size_t row = 0; row < block.height && count > 0; ++row) {
    const size_t y = block.y + row * block.y_step;
    if (y < image_->rows.first || y >= image_->rows.end()) continue;
    const Bytes stored(block.data + row * block.stride_bytes + first * stored_pixel_bytes_,
                       count * stored_pixel_bytes_);
    if (present_) mark_present(stored, x, y, block.x_step, recolor);
    copy_pixels(recolor.convert(stored).data(), recolor.samples() * bytes_of(recolor.type()), image_->at(x, y),
                block.x_step * size, size, count);
  }
}

void ImageBuffer::mark_present(Bytes stored, size_t x, size_t y, size_t x_step, Recolor& recolor) {
  const Bytes has_data = recolor.drops_pixels() ? recolor.presence(stored) : Bytes();
  uint8_t* const present = present_->at(x, y);
  for (size_t i = 0; i < stored.size() / stored_pixel_bytes_; ++i) {
    const Bytes marks = shown_ != nullptr ? Bytes(shown_->at(x + i * x_step, y), shown_->channels) : Bytes();
    const bool is_shown = std::find(marks.begin(), marks.end(), 0) == marks.end();
    present[i * x_step] = is_shown && (has_data.empty() || has_data[i] != 0) ? 1 : 0;
  }
}

Raster ImageBuffer::preprocessed() {
  if (present_) present_ = upright(std::move(*present_), orientation_);
  return preprocessor_.apply(upright(std::move(*image_), orientation_), {nodata_, present_ ? &*present_ : nullptr},
                             filling_);
}

PixelCounter ImageBuffer::count(PixelSink& sink) {
  const Raster image = preprocessed();
  const size_t pixels = image.columns.count * image.rows.count;
  std::optional<Raster> taken;
  if (mask_) taken = preprocessor_.apply_to_mask(*mask_, 0);
  if (present_) {
    Raster present = preprocessor_.apply_to_mask(*present_, 1);
    for (size_t i = 0; taken && i < pixels; ++i) present.buffer.data()[i] &= taken->buffer.data()[i];
    taken = std::move(present);
  }

  PixelCounter counter(kind_, {image.type, image.channels, nodata_, rescale_}, options_);
  for (size_t at = 0; at < pixels; at += run_pixels) {
    sink.poll();
    const Bytes run =
        image.bytes().subspan(at * image.pixel_bytes(), std::min(run_pixels, pixels - at) * image.pixel_bytes());
    taken ? counter.consume_some(run, taken->buffer.data() + at) : counter.consume(run);
  }
  return counter;
}

}  // namespace pixstat::inline accumulate
