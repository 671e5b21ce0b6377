#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "core/base/error.hpp"
#include "core/formats/format.hpp"
#include "core/image/unpack.hpp"

namespace pixstat::inline formats {
namespace {

constexpr size_t file_header_bytes = 14;
constexpr size_t os2_header_bytes = 12;
constexpr size_t header_bytes_with_alpha = 56;
constexpr size_t compression_at = 30;
constexpr size_t masks_at = 54;
constexpr uint32_t uncompressed = 0;
constexpr uint32_t rle8 = 1;
constexpr uint32_t rle4 = 2;
constexpr uint32_t bit_fields = 3;

/// Red, green, blue, and alpha or 0.
using Masks = std::array<uint32_t, 4>;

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
    top_down = !os2 && field<int32_t>(file, 22) < 0;
    bits = field<uint16_t>(file, os2 ? 24 : 28);
    compression = os2 ? uncompressed : field<uint32_t>(file, compression_at);
    colors = os2 ? 0 : field<uint32_t>(file, 46);
    if (colors == 0 && bits <= 8) colors = 1U << bits;
    if (bits == 16) masks = {0x7C00, 0x03E0, 0x001F};
    // As in Pillow, only pixels of 32 bits have alpha.
    const size_t mask_count = bits == 32 && bytes >= header_bytes_with_alpha ? 4 : 3;
    for (size_t i = 0; compression == bit_fields && i < mask_count; ++i) {
      masks.at(i) = field<uint32_t>(file, masks_at + 4 * i);
    }
  }

  uint64_t row_bytes() const { return (width * bits + 31) / 32 * 4; }
  /// Where the file's row number `row` lies in the image.
  uint64_t y_of(uint64_t row) const { return top_down ? row : height - 1 - row; }
  bool is_rle() const { return (compression == rle8 && bits == 8) || (compression == rle4 && bits == 4); }
  bool is_masked() const {
    return compression == bit_fields ? bits == 16 || bits == 32 : compression == uncompressed && bits == 16;
  }
  bool is_plain() const {
    return compression == uncompressed && (bits == 1 || bits == 4 || bits == 8 || bits == 24 || bits == 32);
  }

  uint64_t pixels_at;
  size_t bytes;
  uint64_t width = 0;
  uint64_t height = 0;
  bool top_down = false;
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

Palette read_palette(Bytes file, const BmpHeader& header) {
  Palette palette{};
  if (header.colors > palette.size()) throw BadImage(ProblemKind::corrupt, "its palette has more than 256 colours");
  const size_t entry_bytes = header.bytes == os2_header_bytes ? 3 : 4;
  for (size_t i = 0; i < header.colors; ++i) {
    const size_t at = file_header_bytes + header.bytes + i * entry_bytes;
    palette[i] = {field<uint8_t>(file, at + 2), field<uint8_t>(file, at + 1), field<uint8_t>(file, at)};
  }
  return palette;
}

/// Fills `run` from the bytes at `at`, which advance for a literal run and repeat otherwise.
void read_run(Bytes file, size_t at, bool is_literal, unsigned bits, MutableBytes run) {
  for (size_t i = 0; i < run.size(); ++i) {
    const auto byte = field<uint8_t>(file, at + (is_literal ? i * bits / 8 : 0));
    run[i] = bits == 8 ? byte : static_cast<uint8_t>(byte >> (i % 2 == 0 ? 4 : 0) & 15);
  }
}

/// Pixels that the data skips get index 0.
void read_rle(Bytes file, const BmpHeader& header, MutableBytes indices) {
  enum Escape : uint8_t { end_of_row, end_of_image, jump };
  std::fill(indices.begin(), indices.end(), 0);
  size_t x = 0;
  size_t row = 0;
  for (size_t at = header.pixels_at; row * header.width + x < indices.size();) {
    const size_t repeats = field<uint8_t>(file, at);
    const size_t code = field<uint8_t>(file, at + 1);
    at += 2;
    if (repeats > 0 || code > jump) {
      row += x / header.width;  // Some writers leave out the end of a full row.
      x %= header.width;
      const bool is_literal = repeats == 0;
      const size_t count = is_literal ? code : repeats;
      if (x + count > header.width) throw BadImage(ProblemKind::corrupt, "a run of pixels is longer than its row");
      read_run(file, is_literal ? at : at - 1, is_literal, header.bits,
               indices.subspan(header.y_of(row) * header.width + x, count));
      if (is_literal) at += (count * header.bits + 15) / 16 * 2;
      x += count;
    } else if (code == jump) {
      x += field<uint8_t>(file, at++);
      row += field<uint8_t>(file, at++);
    } else {
      x = 0;
      row = code == end_of_row ? row + 1 : header.height;
    }
  }
}

void decode_indexed(Bytes file, const BmpHeader& header, PixelSink& sink) {
  const Palette palette = read_palette(file, header);
  const bool gray = is_gray(palette, header.colors);
  const ImageInfo info{.width = header.width,
                       .height = header.height,
                       .model = gray ? ColorModel::gray : ColorModel::palette,
                       .palette = gray ? nullptr : &palette};
  sink.begin(info);
  sink.reserve(info.width * info.height);
  Buffer pixels(info.width * info.height);
  if (header.is_rle()) read_rle(file, header, pixels.writable());
  for (size_t row = 0; !header.is_rle() && row < info.height; ++row) {
    unpack_bits(&file[header.pixels_at + row * header.row_bytes()], info.width, header.bits, info.type,
                pixels.data() + header.y_of(row) * info.width);
  }
  if (gray) {
    for (uint8_t& pixel : pixels.writable()) pixel = palette[pixel][0];
  }
  consume_whole(sink, info, pixels.data());
}

/// Blue, green, red, and in 32 bits an unused byte.
void decode_bgr(Bytes file, const BmpHeader& header, PixelSink& sink) {
  const ImageInfo info{.width = header.width, .height = header.height, .model = ColorModel::rgb, .samples = 3};
  sink.begin(info);
  sink.reserve(info.width * info.height * 3);
  Buffer pixels(info.width * info.height * 3);
  const size_t step = header.bits / 8;
  for (size_t row = 0; row < info.height; ++row) {
    const uint8_t* stored = &file[header.pixels_at + row * header.row_bytes()];
    uint8_t* rgb = pixels.data() + header.y_of(row) * info.width * 3;
    for (size_t x = info.width; x > 0; --x, stored += step) rgb = std::reverse_copy(stored, stored + 3, rgb);
  }
  consume_whole(sink, info, pixels.data());
}

/// Each colour is a bit field, which is stretched to 0 to 255.
void decode_masked(Bytes file, const BmpHeader& header, PixelSink& sink) {
  if (std::count(header.masks.begin(), header.masks.end() - 1, 0) > 0) {
    throw BadImage(ProblemKind::corrupt, "a colour has no bits in its pixels");
  }
  const bool alpha = header.masks.back() != 0;
  const ImageInfo info{.width = header.width,
                       .height = header.height,
                       .model = ColorModel::rgb,
                       .samples = alpha ? 4U : 3U,
                       .alpha = alpha};
  sink.begin(info);
  Buffer row(info.width * info.samples);
  for (size_t y = 0; y < info.height; ++y) {
    const uint8_t* stored = &file[header.pixels_at + y * header.row_bytes()];
    for (size_t x = 0; x < info.width; ++x, stored += header.bits / 8) {
      const uint64_t pixel =
          header.bits == 16 ? load_little_endian<uint16_t>(stored) : load_little_endian<uint32_t>(stored);
      for (size_t i = 0; i < info.samples; ++i)
        row.data()[info.samples * x + i] = static_cast<uint8_t>((pixel & header.masks[i]) * 255 / header.masks[i]);
    }
    sink.consume({.data = row.data(), .width = info.width, .height = 1, .y = header.y_of(y)});
  }
}

bool is_bmp(Bytes head) {
  if (!has_at(head, 0, "BM") || head.size() < file_header_bytes + 4) return false;
  const auto header_bytes = load_little_endian<uint32_t>(&head[file_header_bytes]);
  return header_bytes == os2_header_bytes || (header_bytes >= 40 && header_bytes <= 124);
}

void decode_bmp(const ImageFile& file, PixelSink& sink) {
  const Bytes bytes = file.bytes();
  const BmpHeader header(bytes);
  check_limits({.width = header.width, .height = header.height});
  if (header.is_rle()) return decode_indexed(bytes, header, sink);
  if (!header.is_plain() && !header.is_masked()) {
    throw BadImage(ProblemKind::unsupported,
                   fmt::format("a BMP with {} bits per pixel and compression {} is not supported", header.bits,
                               header.compression));
  }
  const uint64_t last_row_bytes = (header.width * header.bits + 7) / 8;
  if (header.pixels_at + (header.height - 1) * header.row_bytes() + last_row_bytes > bytes.size()) throw truncated();
  if (header.is_masked()) return decode_masked(bytes, header, sink);
  if (header.bits <= 8) return decode_indexed(bytes, header, sink);
  decode_bgr(bytes, header, sink);
}

}  // namespace

extern const Format bmp_format{.name = "BMP",
                               .extensions = ".bmp",
                               .matches = [](Bytes head, std::string_view) { return is_bmp(head); },
                               .decode = decode_bmp};

}  // namespace pixstat::inline formats
