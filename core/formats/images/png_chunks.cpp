#include "core/formats/images/png_chunks.hpp"

#include <fmt/format.h>
#include <isa-l/crc.h>

#include <algorithm>
#include <cstring>

#include "core/base/error.hpp"

namespace pixstat::inline formats {
namespace {

constexpr std::string_view signature = "\x89PNG\r\n\x1A\n";
/// A chunk's length, type and checksum.
constexpr size_t framing_bytes = 12;

struct ColorType {
  uint8_t code;
  ColorModel model;
  uint8_t samples;
  uint8_t min_depth;
  uint8_t max_depth;
};

constexpr std::array color_types{ColorType{0, ColorModel::gray, 1, 1, 16}, ColorType{2, ColorModel::rgb, 3, 8, 16},
                                 ColorType{3, ColorModel::palette, 1, 1, 8}, ColorType{4, ColorModel::gray, 2, 8, 16},
                                 ColorType{6, ColorModel::rgb, 4, 8, 16}};

BadImage corrupt(const std::string& message) {
  return {ProblemKind::corrupt, message};
}

void read_header(Bytes header, PngChunks& png) {
  if (header.size() != 13) throw corrupt("its header has the wrong length");
  const unsigned depth = header[8];
  const auto* const color = std::find_if(color_types.begin(), color_types.end(), [&](const ColorType& type) {
    return type.code == header[9] && std::has_single_bit(depth) && depth >= type.min_depth && depth <= type.max_depth;
  });
  if (color == color_types.end()) throw corrupt(fmt::format("PNG has no colour type {} of {} bits", header[9], depth));
  if (header[10] != 0 || header[11] != 0 || header[12] > 1)
    throw corrupt("its header has an unknown compression, filter or interlace method");
  png.info = {.width = load_big_endian<uint32_t>(header.data()),
              .height = load_big_endian<uint32_t>(&header[4]),
              .model = color->model,
              .type = depth == 16 ? SampleType::uint16 : SampleType::uint8,
              .samples = color->samples,
              .alpha = color->samples % 2 == 0};
  png.bit_depth = depth;
  png.interlaced = header[12] == 1;
}

void read_palette(Bytes colors, PngChunks& png) {
  if (colors.empty() || colors.size() % 3 != 0 || colors.size() > sizeof(Palette))
    throw corrupt("its palette has the wrong length");
  std::memcpy(png.palette.data(), colors.data(), colors.size());
}

/// Loaders that drop alpha do not depend on this chunk, so one that does not fit is passed over.
void read_transparency(Bytes chunk, PngChunks& png) {
  ImageInfo& info = png.info;
  const bool has_palette = info.model == ColorModel::palette;
  if (info.alpha || (!has_palette && chunk.size() < 2 * info.samples)) return;
  if (info.pixel_bytes() > 1) {
    info.transparent_color = {0, 0, 0};
    for (size_t i = 0; i < info.samples; ++i) info.transparent_color->at(i) = load_big_endian<uint16_t>(&chunk[2 * i]);
    return;
  }
  Levels& opacities = png.opacities.emplace();
  opacities.fill(255);
  if (has_palette) {
    std::copy_n(chunk.begin(), std::min(chunk.size(), opacities.size()), opacities.begin());
  } else if (chunk[0] == 0) {
    opacities.at(chunk[1]) = 0;
  }
}

/// The data of the chunk that `rest` begins with.
Bytes verified_data(Bytes rest, size_t length) {
  const Bytes summed = rest.subspan(4, 4 + length);
  if (crc32_gzip_refl(0, summed.data(), summed.size()) != load_big_endian<uint32_t>(&rest[8 + length])) {
    throw corrupt(fmt::format("its {} chunk has a wrong checksum", as_text(summed.first(4))));
  }
  return summed.subspan(4);
}

}  // namespace

PngChunks read_png_chunks(Bytes file) {
  if (!signature.starts_with(as_text(file).substr(0, signature.size()))) {
    throw corrupt("its signature is damaged, perhaps by a transfer in text mode");
  }
  PngChunks png;
  bool has_palette = false;
  for (Bytes rest = file.subspan(std::min(file.size(), signature.size())); rest.size() >= 8;) {
    const size_t length = load_big_endian<uint32_t>(rest.data());
    const std::string_view type = as_text(rest.subspan(4, 4));
    if (type == "CgBI") throw BadImage(ProblemKind::unsupported, "Apple's CgBI variant of PNG is not supported");
    if ((type == "IHDR") != (png.bit_depth == 0))
      throw corrupt("it does not have exactly one header chunk at its start");
    png.closed = type == "IEND";
    if (png.closed) break;
    if (framing_bytes + length > rest.size()) {
      if (type == "IDAT") throw BadImage(ProblemKind::truncated, "the file ends inside its pixel data");
      break;  // If the pixels came first, they are complete.
    }
    if (type == "IHDR") {
      read_header(verified_data(rest, length), png);
    } else if (type == "IDAT" && length > 0) {
      png.data.push_back(verified_data(rest, length));
    } else if (type == "PLTE" && png.info.model == ColorModel::palette) {
      read_palette(verified_data(rest, length), png);
      has_palette = true;
    } else if (type == "tRNS") {
      read_transparency(rest.subspan(8, length), png);
    }
    rest = rest.subspan(framing_bytes + length);
  }
  if (png.data.empty() && !png.closed) throw BadImage(ProblemKind::truncated, "the file ends before its pixel data");
  if (png.data.empty()) throw corrupt("it has no pixel data");
  if (png.info.model == ColorModel::palette && !has_palette) throw corrupt("its palette is missing");
  return png;
}

}  // namespace pixstat::inline formats
