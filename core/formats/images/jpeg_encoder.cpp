#include "core/formats/images/jpeg_encoder.hpp"

#include <cstdio>
#include <vector>

// clang-format off
#include <jpeglib.h>
// clang-format on

#include "core/base/handle.hpp"

namespace pixstat::inline formats {

std::string encode_jpeg(const Raster& image) {
  jpeg_error_mgr errors{};
  jpeg_compress_struct jpeg{.err = jpeg_std_error(&errors)};
  errors.error_exit = [](j_common_ptr /*jpeg*/) { throw std::bad_alloc(); };  // Nothing else can go wrong.
  jpeg_create_compress(&jpeg);
  const Handle<jpeg_compress_struct, jpeg_destroy_compress> owner(&jpeg);
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&jpeg, &bytes, &size);
  jpeg.image_width = static_cast<JDIMENSION>(image.columns.count);
  jpeg.image_height = static_cast<JDIMENSION>(image.rows.count);
  jpeg.input_components = 3;
  jpeg.in_color_space = JCS_RGB;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, 88, TRUE);
  jpeg_start_compress(&jpeg, TRUE);
  std::vector<uint8_t> rgb(image.columns.count * 3);
  for (size_t y = 0; y < image.rows.count; ++y) {
    for (size_t i = 0; i < rgb.size(); ++i) rgb[i] = image.bytes()[y * image.row_bytes() + i * image.channels / 3];
    JSAMPROW row = rgb.data();
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  const Handle<unsigned char, ::free> encoded(bytes);
  return std::string(as_text({bytes, size}));
}

}  // namespace pixstat::inline formats
