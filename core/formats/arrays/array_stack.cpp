#include "core/formats/arrays/array_stack.hpp"

#include <fmt/core.h>

#include <cstring>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/formats/arrays/array_unit.hpp"
#include "core/formats/format.hpp"

namespace pixstat {
namespace {

uint64_t image_bytes(const ImageInfo& info) {
  return info.width * info.height * info.pixel_bytes();
}

class ArrayStack : public Reader {
 public:
  ArrayStack(Stream& stream, const ArrayLayout& layout) : stream_(stream), layout_(layout) {}

  std::optional<Entry> next() override {
    if (layout_.note) return Entry{"", Skipped{"", std::exchange(layout_.note, std::nullopt)}};
    if (next_ == layout_.images) {
      if (!stream_.peek(1).empty()) throw BrokenContainer("holds more data than its header says");
      return std::nullopt;
    }
    const uint64_t index = next_++;
    Buffer samples = layout_.fortran_order ? gather(index) : stream_.read_up_to(image_bytes(layout_.info));
    if (samples.size() < image_bytes(layout_.info)) {
      if (layout_.single) return Entry{"", Rejected{ProblemKind::truncated, "the file ends inside its pixel data"}};
      throw BrokenContainer(
          fmt::format("is cut short of the {} that its header promises", count_of(layout_.images, "image")));
    }
    return Entry{layout_.single ? "" : std::to_string(index),
                 array_unit(layout_.info, std::move(samples), {layout_.channels_first, layout_.big_endian})};
  }

 private:
  /// One image of an array in Fortran order, in C order. Empty if the array is cut.
  Buffer gather(uint64_t index) {
    const ImageInfo& info = layout_.info;
    if (index == 0) whole_ = stream_.read_up_to(layout_.images * image_bytes(info));
    if (whole_.size() < layout_.images * image_bytes(info)) return {};
    const auto [outer, middle, inner] = layout_.channels_first ? std::array{info.samples, info.height, info.width}
                                                               : std::array{info.height, info.width, info.samples};
    const size_t size = bytes_of(info.type);
    Buffer samples(image_bytes(info));
    for (size_t i = 0; i < outer * middle * inner; ++i) {
      const size_t reversed = (i % inner * middle + i / inner % middle) * outer + i / inner / middle;
      std::memcpy(samples.data() + i * size, whole_.data() + (reversed * layout_.images + index) * size, size);
    }
    return samples;
  }

  Stream& stream_;
  ArrayLayout layout_;
  uint64_t next_ = 0;
  Buffer whole_;
};

}  // namespace

ColorModel array_color_model(uint64_t samples) {
  if (samples == 1) return ColorModel::gray;
  return samples == 3 ? ColorModel::rgb : ColorModel::bands;
}

std::unique_ptr<Reader> open_array_stack(Stream& stream, ArrayLayout layout) try {
  layout.info.model = array_color_model(layout.info.samples);
  check_limits(layout.info);
  if ((layout.fortran_order ? layout.images : 1) > limits::file_bytes / image_bytes(layout.info)) {
    throw too_many_bytes(layout.fortran_order ? "an array in Fortran order" : "an image", limits::file_bytes);
  }
  return std::make_unique<ArrayStack>(stream, layout);
} catch (const BadImage& error) {
  return only({"", Rejected{error.kind(), error.what()}});
}

}  // namespace pixstat
