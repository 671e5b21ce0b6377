// OpenCV decodes the pixels. The header is read here for what OpenCV 4.6 does otherwise than Pillow.
#include <algorithm>
#include <cstdlib>

#include "core/base/error.hpp"
#include "core/formats/images/decoders.hpp"
#include "core/formats/images/opencv.hpp"
#include "core/image/unpack.hpp"

namespace pixstat {
namespace {

constexpr size_t file_header_bytes = 14;
constexpr size_t os2_header_bytes = 12;
constexpr size_t compression_at = 30;
constexpr size_t masks_at = 54;
constexpr uint32_t uncompressed = 0;
constexpr uint32_t bit_fields = 3;

using Masks = std::array<uint32_t, 3>;

BadImage truncated() {
  return {ProblemKind::truncated, "the file is shorter than its header says"};
}

template <class T>
T field(Bytes file, size_t offset) {
  if (offset + sizeof(T) > file.size()) throw truncated();
  return load_little_endian<T>(&file[offset]);
}

struct BmpHeader {
  explicit BmpHeader(Bytes file) : pixels_at(field<uint32_t>(file, 10)), bytes(field<uint32_t>(file, 14)) {
    const bool os2 = bytes == os2_header_bytes;
    width = os2 ? field<uint16_t>(file, 18) : field<uint32_t>(file, 18);
    height = os2 ? field<uint16_t>(file, 20) : static_cast<uint64_t>(std::abs(int64_t{field<int32_t>(file, 22)}));
    bits = field<uint16_t>(file, os2 ? 24 : 28);
    compression = os2 ? uncompressed : field<uint32_t>(file, compression_at);
    colors = os2 ? 0 : field<uint32_t>(file, 46);
    if (colors == 0 && bits <= 8) colors = 1U << bits;
    if (bits == 16) masks = {0x7C00, 0x03E0, 0x001F};
    for (size_t i = 0; compression == bit_fields && i < masks.size(); ++i) {
      masks.at(i) = field<uint32_t>(file, masks_at + 4 * i);
    }
  }

  uint64_t row_bytes() const { return (width * bits + 31) / 32 * 4; }

  uint64_t pixels_at;
  size_t bytes;
  uint64_t width = 0;
  uint64_t height = 0;
  unsigned bits = 0;
  uint32_t compression = 0;
  uint32_t colors = 0;
  Masks masks{};
};

/// Pillow opens a palette of black and white, or a gray ramp, as gray.
bool is_gray(const Palette& palette, size_t colors) {
  if (colors == 2) return palette[0] == Rgb{0, 0, 0} && palette[1] == Rgb{255, 255, 255};
  return is_gray_ramp(palette, colors);
}

/// A mask goes by its indices, and OpenCV gives only colours. So it gets a palette whose colours are the indices,
/// inverted: one past the palette, which it makes black, then stays past it.
void decode_indexed(Bytes file, const BmpHeader& header, PixelSink& sink) {
  const size_t entry_bytes = header.bytes == os2_header_bytes ? 3 : 4;
  const size_t palette_at = file_header_bytes + header.bytes;
  std::vector<uint8_t> stand_in;
  Palette palette{};
  for (size_t i = 0; i < header.colors; ++i) {
    const size_t at = palette_at + i * entry_bytes;
    palette.at(i) = {field<uint8_t>(file, at + 2), field<uint8_t>(file, at + 1), field<uint8_t>(file, at)};
    stand_in.insert(stand_in.end(), entry_bytes, static_cast<uint8_t>(~i));
  }
  if (palette_at + stand_in.size() > file.size()) throw truncated();
  const bool gray = is_gray(palette, header.colors);
  const auto to_indices = [&](ImageInfo& info, uint8_t* pixels) {
    pick_samples(pixels, info, {0});
    for (uint8_t& pixel : std::span(pixels, info.width * info.height)) {
      const auto index = static_cast<uint8_t>(~pixel);
      pixel = gray ? palette[index][0] : index;
    }
    info.model = gray ? ColorModel::gray : ColorModel::palette;
    if (!gray) info.palette = &palette;
  };
  decode_in_module({file.first(palette_at), stand_in, file.subspan(palette_at + stand_in.size())}, true, to_indices,
                   sink);
}

/// OpenCV ignores the masks of 32-bit pixels, misplaces those of 16-bit ones, and does not stretch their fields.
void decode_masked(Bytes file, const BmpHeader& header, PixelSink& sink) {
  if (std::count(header.masks.begin(), header.masks.end(), 0) > 0) {
    throw BadImage(ProblemKind::corrupt, "a colour has no bits in its pixels");
  }
  const ImageInfo info{.width = header.width, .height = header.height, .model = ColorModel::rgb, .samples = 3};
  sink.begin(info);
  Buffer row(info.width * 3);
  const bool top_down = field<int32_t>(file, 22) < 0;
  for (size_t y = 0; y < info.height; ++y) {
    const uint8_t* stored = &file[header.pixels_at + y * header.row_bytes()];
    for (size_t x = 0; x < info.width; ++x, stored += header.bits / 8) {
      const uint64_t pixel =
          header.bits == 16 ? load_little_endian<uint16_t>(stored) : load_little_endian<uint32_t>(stored);
      for (size_t i = 0; i < 3; ++i)
        row.data()[3 * x + i] = static_cast<uint8_t>((pixel & header.masks[i]) * 255 / header.masks[i]);
    }
    sink.consume({.data = row.data(), .width = info.width, .height = 1, .y = top_down ? y : info.height - 1 - y});
  }
}

}  // namespace

bool is_bmp(Bytes head) {
  if (!has_at(head, 0, "BM") || head.size() < file_header_bytes + 4) return false;
  const auto header_bytes = load_little_endian<uint32_t>(&head[file_header_bytes]);
  return header_bytes == os2_header_bytes || (header_bytes >= 40 && header_bytes <= 124);
}

void decode_bmp(const ByteSource& file, PixelSink& sink) {
  const Bytes bytes = file.bytes();
  const BmpHeader header(bytes);
  check_limits({.width = header.width, .height = header.height});
  if (header.compression == uncompressed || header.compression == bit_fields) {
    const uint64_t last_row_bytes = (header.width * header.bits + 7) / 8;
    if (header.pixels_at + (header.height - 1) * header.row_bytes() + last_row_bytes > bytes.size()) throw truncated();
    if (header.bits == 16 || (header.bits == 32 && header.compression == bit_fields)) {
      return decode_masked(bytes, header, sink);
    }
  }
  if (header.bits <= 8 && header.colors <= 256) return decode_indexed(bytes, header, sink);
  // Always as colour: left to itself, OpenCV turns an OS/2 bitmap gray.
  decode_in_module({bytes}, true, nullptr, sink);
}

}  // namespace pixstat
