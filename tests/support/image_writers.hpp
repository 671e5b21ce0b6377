#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/image/pixels.hpp"

namespace pixstat::test {

struct Picture {
  size_t width = 0;
  size_t height = 0;
  size_t samples = 1;
  unsigned bits = 8;
  std::vector<uint16_t> values;
};

Picture noise(size_t width, size_t height, size_t samples, unsigned seed = 1, unsigned bits = 8);
Picture filled(size_t width, size_t height, const std::vector<uint16_t>& pixel, unsigned bits = 8);

struct PngStyle {
  bool interlaced = false;
  /// 0 to 4, or else libpng's choice for each row.
  int filter = -1;
  std::vector<Rgb> palette;
};

/// The components, the first and the last coefficient, and the bits, as a scan's header has them.
struct JpegScan {
  std::vector<int> components;
  int first = 0;
  int last = 0;
  int high_bit = 0;
  int low_bit = 0;
};

struct JpegStyle {
  bool progressive = false;
  int quality = 75;
  /// The luma blocks of an MCU.
  int across = 2;
  int down = 2;
  /// In MCUs.
  unsigned restart_interval = 0;
  bool optimized = false;
  /// In place of libjpeg's own progression.
  std::vector<JpegScan> scans;
};

/// Written by libpng, which shares no code with our decoder.
std::string png_of(const Picture& picture, const PngStyle& style = {});
std::string jpeg_of(const Picture& picture, const JpegStyle& style = {});

}  // namespace pixstat::test
