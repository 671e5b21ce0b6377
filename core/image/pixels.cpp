#include "core/image/pixels.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline image {

void check_limits(const ImageInfo& info) {
  if (info.width == 0 || info.height == 0 || info.samples == 0) {
    throw BadImage(ProblemKind::corrupt, "its header declares no pixels");
  }
  if (info.width > limits::image_side || info.height > limits::image_side ||
      info.width * info.height > limits::image_pixels) {
    throw BadImage(
        ProblemKind::too_large,
        fmt::format("{} x {} pixels; the limit is {} pixels, and {} on a side", with_commas(info.width),
                    with_commas(info.height), with_commas(limits::image_pixels), with_commas(limits::image_side)));
  }
  if (info.samples > limits::bands) {
    throw BadImage(ProblemKind::too_large,
                   fmt::format("{}; the limit is {}", count_of(info.samples, "band"), with_commas(limits::bands)));
  }
}

void consume_whole(PixelSink& sink, const ImageInfo& info, const uint8_t* pixels) {
  sink.consume(
      {.data = pixels, .stride_bytes = info.width * info.pixel_bytes(), .width = info.width, .height = info.height});
}

}  // namespace pixstat::inline image
