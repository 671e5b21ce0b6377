#include "core/formats/images/fast_jpeg/baseline.hpp"

#include "core/formats/images/fast_jpeg/entropy.hpp"
#include "core/formats/images/fast_jpeg/kernels.hpp"
#include "core/formats/images/fast_jpeg/rows.hpp"

namespace pixstat::fast_jpeg {

size_t decode(const Baseline& image, PixelSink& sink) {
  // libjpeg-turbo does not interpolate chroma that is only two samples wide.
  if (!has_kernels() || (image.luma_across == 2 && image.width <= 4)) return 0;
  RowBuilder rows(image, sink);
  try {
    decode_entropy(image, [&](const uint16_t* mcus, size_t count) { rows.add(mcus, count); });
  } catch (const Irregular&) {  // The caller sees that rows are missing.
  }
  return rows.delivered();
}

}  // namespace pixstat::fast_jpeg
