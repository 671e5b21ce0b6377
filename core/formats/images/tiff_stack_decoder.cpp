#include <cstring>

#include "core/formats/images/tiff_page.hpp"
#include "core/formats/images/tiff_stack.hpp"

namespace pixstat::inline formats {
namespace {

constexpr size_t plain_rows_bytes = size_t{256} << 10;

size_t slices_in_page(const ImageInfo& page, const TiffStack& stack) {
  return stack.samples == TiffStack::Samples::slices && !stack.pages_are_rows ? page.samples : 1;
}

/// Turns the pages' blocks into those of slices.
class StackSink final : public PageSink {
 public:
  StackSink(const TiffStack& stack, const ImageInfo& page, const ImageInfo& whole, PixelSink& sink)
      : PageSink(sink),
        stack_(stack),
        page_(page),
        whole_(whole),
        depth_(slices_in_page(page, stack)),
        slice_bytes_(whole.width * (stack.pages_are_rows ? 1 : whole.height) * whole.pixel_bytes()),
        gathers_(stack.pages_are_rows || depth_ > 1 ||
                 (stack.channels > 1 && (page.samples > 1 || !sink.takes_planes()))) {
    if (!gathers_) return;
    sink.reserve(depth_ * slice_bytes_);
    gathered_.resize(depth_ * slice_bytes_);
  }

  void consume(const PixelBlock& block) override {
    if (gathers_) return gather(block);
    PixelBlock placed = block;
    placed.z = slice_;
    if (stack_.channels > 1) placed.plane = channel_;
    host().consume(placed);
  }

  void note(Note note) override {
    if (std::exchange(last_note_, note) != note) host().note(note);
  }

  void end_page() {
    const bool ends_slice = channel_ + 1 == stack_.channels;
    const bool is_complete = stack_.pages_are_rows || (gathers_ && ends_slice);
    for (size_t z = 0; is_complete && z < depth_; ++z) {
      host().consume({.data = gathered_.data() + z * slice_bytes_,
                      .stride_bytes = whole_.width * whole_.pixel_bytes(),
                      .width = whole_.width,
                      .height = stack_.pages_are_rows ? 1 : whole_.height,
                      .y = stack_.pages_are_rows ? channel_ : 0,
                      .z = slice_ + z});
    }
    channel_ = ends_slice ? 0 : channel_ + 1;
    if (ends_slice) slice_ += depth_;
  }

 private:
  void gather(const PixelBlock& block) {
    poll();
    const size_t size = page_.pixel_bytes() / depth_;
    const size_t step = stack_.pages_are_rows ? size : whole_.pixel_bytes();
    uint8_t* const start = gathered_.data() + (stack_.pages_are_rows ? 0 : channel_ * size);
    for (size_t y = 0; y < block.height; ++y) {
      const uint8_t* const from = block.data + y * block.stride_bytes;
      uint8_t* const to = start + ((block.y + y) * page_.width + block.x) * step;
      for (size_t z = 0; z < depth_; ++z) {
        for (size_t x = 0; x < block.width; ++x)
          std::memcpy(to + z * slice_bytes_ + x * step, from + (x * depth_ + z) * size, size);
      }
    }
  }

  const TiffStack& stack_;
  const ImageInfo& page_;
  const ImageInfo& whole_;
  size_t depth_;
  size_t slice_bytes_;
  bool gathers_;
  Buffer gathered_;
  size_t slice_ = 0;
  size_t channel_ = 0;
  std::optional<Note> last_note_;
};

/// For a page that has no directory, and is stored like the first.
void decode_plain_page(const ByteSource& file, const TiffReader& tiff, const ImageInfo& page, uint64_t number,
                       PixelSink& sink) {
  const size_t row_bytes = page.width * page.pixel_bytes();
  const uint64_t start = TIFFGetStrileOffset(tiff.get(), 0) + number * page.height * row_bytes;
  const size_t most_rows = std::max<size_t>(plain_rows_bytes / row_bytes, 1);
  sink.reserve(most_rows * row_bytes);
  Buffer rows;
  for (size_t y = 0; y < page.height; y += most_rows) {
    const size_t height = std::min(most_rows, page.height - y);
    rows.resize(height * row_bytes);
    if (file.read_at(start + y * row_bytes, rows.writable()) < rows.size())
      throw BadImage(ProblemKind::truncated, "the file ends inside its pixel data");
    if (TIFFIsByteSwapped(tiff.get()) != 0 && bytes_of(page.type) > 1)
      swap_byte_order(rows.writable(), bytes_of(page.type));
    sink.consume({.data = rows.data(), .stride_bytes = row_bytes, .width = page.width, .height = height, .y = y});
  }
}

}  // namespace

ImageInfo info_of_stack(const TiffLayout& first, const TiffStack& stack) {
  const ImageInfo& page = first.info;
  ImageInfo whole = page;
  whole.depth = stack.order.size() / stack.channels * slices_in_page(page, stack);
  if (!stack.channel_names.empty()) whole.channel_names = &stack.channel_names;
  if (page.model == ColorModel::palette && (stack.is_microscopy || stack.channels > 1)) {
    whole.model = ColorModel::gray;
    whole.palette = nullptr;
  }
  if (stack.is_microscopy && first.bits == 8) whole.levels = nullptr;  // How ImageJ stores an inverting palette.
  if (stack.pages_are_rows) {
    whole.height = stack.channels;
    whole.width = page.height;
    whole.samples = page.width * page.samples;
  } else {
    whole.samples = page.samples / slices_in_page(page, stack) * stack.channels;
  }
  if (whole.samples != page.samples || stack.samples == TiffStack::Samples::slices ||
      (stack.samples == TiffStack::Samples::channels && page.alpha)) {
    whole.model = whole.samples == 1 ? ColorModel::gray : ColorModel::bands;
    whole.alpha = whole.alpha_is_doubtful = false;
  }
  return whole;
}

void decode_stack(const ByteSource& file, TiffReader& tiff, const TiffLayout& first, const TiffStack& stack,
                  const ImageInfo& whole, PixelSink& sink) {
  StackSink slices(stack, first.info, whole, sink);
  for (const uint64_t number : stack.order) {
    if (stack.directories.empty()) {
      decode_plain_page(file, tiff, first.info, number, slices);
    } else {
      tiff.go_to(stack.directories[number]);
      TiffLayout layout(tiff);
      if (whole.palette != nullptr && layout.palette != first.palette)
        throw BadImage(ProblemKind::unsupported,
                       "its pages have different palettes; split it into single pages with tiffsplit");
      layout.info.nodata = first.info.nodata;
      decode_page(file, layout, tiff, slices);
    }
    slices.end_page();
  }
}

}  // namespace pixstat::inline formats
