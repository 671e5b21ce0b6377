#include "tests/support/image_writers.hpp"

#include <png.h>

#include <cstdio>
#include <random>

// clang-format off
#include <jpeglib.h>
// clang-format on

namespace pixstat::test {

Picture noise(size_t width, size_t height, size_t samples, unsigned seed, unsigned bits) {
  Picture picture{width, height, samples, bits, std::vector<uint16_t>(width * height * samples)};
  std::mt19937 random(seed);
  for (uint16_t& value : picture.values) value = static_cast<uint16_t>(random() % (1U << bits));
  return picture;
}

Picture filled(size_t width, size_t height, const std::vector<uint16_t>& pixel, unsigned bits) {
  Picture picture{width, height, pixel.size(), bits};
  for (size_t i = 0; i < width * height; ++i) picture.values.insert(picture.values.end(), pixel.begin(), pixel.end());
  return picture;
}

std::string png_of(const Picture& picture, const PngStyle& style) {
  std::string file;
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  const auto append = [](png_structp writer, png_bytep data, size_t size) {
    static_cast<std::string*>(png_get_io_ptr(writer))->append(as_text({data, size}));
  };
  png_set_write_fn(png, &file, append, [](png_structp) {});
  constexpr std::array by_samples{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGBA};
  png_set_IHDR(png, info, static_cast<uint32_t>(picture.width), static_cast<uint32_t>(picture.height),
               static_cast<int>(picture.bits),
               style.palette.empty() ? by_samples.at(picture.samples - 1) : PNG_COLOR_TYPE_PALETTE,
               style.interlaced ? 1 : 0, 0, 0);
  if (!style.palette.empty()) {
    png_set_PLTE(png, info, reinterpret_cast<const png_color*>(style.palette.data()),
                 static_cast<int>(style.palette.size()));
  }
  png_set_filter(png, 0, style.filter < 0 ? PNG_ALL_FILTERS : PNG_FILTER_NONE << style.filter);
  png_set_compression_level(png, 1);
  png_write_info(png, info);
  png_set_packing(png);

  std::vector<uint8_t> bytes;
  for (const uint16_t value : picture.values) {
    if (picture.bits == 16) bytes.push_back(static_cast<uint8_t>(value >> 8));
    bytes.push_back(static_cast<uint8_t>(value));
  }
  std::vector<png_bytep> rows;
  for (size_t y = 0; y < picture.height; ++y) rows.push_back(&bytes[y * bytes.size() / picture.height]);
  png_write_image(png, rows.data());
  png_write_end(png, info);
  png_destroy_write_struct(&png, &info);
  return file;
}

std::string jpeg_of(const Picture& picture, const JpegStyle& style) {
  jpeg_compress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg.err = jpeg_std_error(&errors);
  jpeg_create_compress(&jpeg);
  unsigned char* data = nullptr;
  size_t size = 0;
  jpeg_mem_dest(&jpeg, &data, &size);
  jpeg.image_width = static_cast<JDIMENSION>(picture.width);
  jpeg.image_height = static_cast<JDIMENSION>(picture.height);
  jpeg.input_components = static_cast<int>(picture.samples);
  jpeg.in_color_space = picture.samples == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&jpeg);
  jpeg_set_quality(&jpeg, style.quality, TRUE);
  jpeg.comp_info[0].h_samp_factor = style.across;
  jpeg.comp_info[0].v_samp_factor = style.down;
  jpeg.restart_interval = style.restart_interval;
  jpeg.optimize_coding = style.optimized ? TRUE : FALSE;
  if (style.progressive) jpeg_simple_progression(&jpeg);
  std::vector<jpeg_scan_info> scans;
  for (const auto& [components, first, last, high_bit, low_bit] : style.scans) {
    scans.push_back({static_cast<int>(components.size()), {}, first, last, high_bit, low_bit});
    std::ranges::copy(components, scans.back().component_index);
    jpeg.scan_info = scans.data();
    jpeg.num_scans = static_cast<int>(scans.size());
  }
  jpeg_start_compress(&jpeg, TRUE);
  std::vector<uint8_t> bytes(picture.values.begin(), picture.values.end());
  for (size_t y = 0; y < picture.height; ++y) {
    JSAMPROW row = &bytes[y * picture.width * picture.samples];
    jpeg_write_scanlines(&jpeg, &row, 1);
  }
  jpeg_finish_compress(&jpeg);
  jpeg_destroy_compress(&jpeg);
  std::string file(as_text({data, size}));
  std::free(data);
  return file;
}

}  // namespace pixstat::test
