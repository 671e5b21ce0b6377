// PBM, PGM and PPM, as text or binary, and their relative for floats, PFM.
#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/formats/format.hpp"
#include "core/image/unpack.hpp"

namespace pixstat::inline formats {
namespace {

constexpr std::string_view blanks = " \t\r\n";

struct PnmHeader {
  char form = 0;
  uint64_t width = 0;
  uint64_t height = 0;
  uint64_t max_value = 1;
  size_t bytes = 0;

  bool is_bitmap() const { return form == '1' || form == '4'; }
  uint64_t samples() const { return form == '3' || form == '6' ? 3 : 1; }

  /// In the text forms a sample takes at least one byte too.
  uint64_t min_pixel_bytes() const {
    if (form == '4') return (width + 7) / 8 * height;
    return width * height * samples() * (form > '4' && max_value > 255 ? 2 : 1);
  }
};

/// Also skips comments.
void skip_whitespace(std::string_view& text) {
  while (!text.empty() && std::string_view(" \t\r\n\v\f#").find(text[0]) != std::string_view::npos) {
    text.remove_prefix(text[0] == '#' ? std::min(text.find_first_of("\r\n"), text.size()) : 1);
  }
}

/// Reads the next number, after any whitespace and comments, and the one whitespace character that ends it.
bool take_number(std::string_view& text, uint64_t& number) {
  skip_whitespace(text);
  const size_t end = text.find_first_of(blanks);
  const auto value = parse_number<uint64_t>(text.substr(0, end));
  if (!value || end == std::string_view::npos) return false;
  number = *value;
  text.remove_prefix(end + 1);
  return true;
}

bool begins_as_pnm(std::string_view text) {
  return text.size() >= 3 && text[0] == 'P' && text[1] >= '1' && text[1] <= '6' &&
         blanks.find(text[2]) != std::string_view::npos;
}

std::optional<PnmHeader> read_header(std::string_view file) {
  if (!begins_as_pnm(file)) return std::nullopt;
  PnmHeader header{.form = file[1]};
  std::string_view rest = file.substr(2);
  if (!take_number(rest, header.width) || !take_number(rest, header.height)) return std::nullopt;
  if (!header.is_bitmap() && !take_number(rest, header.max_value)) return std::nullopt;
  header.bytes = file.size() - rest.size();
  return header;
}

BadImage pnm_truncated() {
  return {ProblemKind::truncated, "the file is shorter than its header says"};
}

/// A bitmap's digits need no whitespace between them.
template <class T>
void read_text_samples(std::string_view text, const PnmHeader& header, T* samples) {
  for (T& sample : std::span(samples, header.width * header.height * header.samples())) {
    skip_whitespace(text);
    if (text.empty()) throw pnm_truncated();
    uint32_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + (header.is_bitmap() ? 1 : text.size()), value);
    if (error != std::errc()) throw BadImage(ProblemKind::corrupt, "a pixel value is not a valid number");
    text.remove_prefix(static_cast<size_t>(end - text.data()));
    sample = static_cast<T>(std::min<uint64_t>(value, std::max<uint64_t>(header.max_value, 255)));
  }
}

void read_pnm_samples(Bytes stored, const PnmHeader& header, MutableBytes pixels) {
  if (header.form == '4') {
    for (size_t y = 0; y < header.height; ++y) {
      unpack_bits(&stored[y * ((header.width + 7) / 8)], header.width, 1, SampleType::uint8, &pixels[y * header.width]);
    }
  } else if (header.form > '4') {
    std::copy_n(stored.data(), pixels.size(), pixels.data());
    swap_byte_order(pixels, 2);
  } else if (header.max_value > 255) {
    read_text_samples(as_text(stored), header, reinterpret_cast<uint16_t*>(pixels.data()));
  } else {
    read_text_samples(as_text(stored), header, pixels.data());
  }
  if (!header.is_bitmap()) return;
  for (uint8_t& pixel : pixels) pixel = pixel == 0 ? 255 : 0;  // A set bit is black.
}

bool is_pnm(Bytes head) {
  const std::string_view text = as_text(head);
  // A comment may run past the end of the head.
  return read_header(text) || (begins_as_pnm(text) && trimmed(text.substr(2)).starts_with('#'));
}

void decode_pfm(const ImageFile& file, PixelSink& sink) {
  std::string_view rest = as_text(file.bytes()).substr(2);
  uint64_t width = 0;
  uint64_t height = 0;
  if (!take_number(rest, width) || !take_number(rest, height) || rest.find('\n') == std::string_view::npos) {
    throw BadImage(ProblemKind::corrupt, "its header is damaged");
  }
  const bool has_color = file.bytes()[1] == 'F';
  const ImageInfo info{width, height, has_color ? ColorModel::rgb : ColorModel::gray, SampleType::float32,
                       has_color ? 3U : 1U};
  check_limits(info);
  const Bytes stored = as_bytes(rest.substr(rest.find('\n') + 1));
  const size_t row_bytes = width * info.pixel_bytes();
  if (stored.size() < height * row_bytes) throw pnm_truncated();
  sink.begin(info);
  sink.reserve(height * row_bytes);
  Buffer pixels(height * row_bytes);
  for (size_t y = 0; y < height; ++y) {  // The bottom row comes first.
    std::copy_n(&stored[(height - 1 - y) * row_bytes], row_bytes, pixels.data() + y * row_bytes);
  }
  // Like most readers, this uses only the sign of the header's scale, which gives the byte order.
  if (!trimmed(rest).starts_with('-')) swap_byte_order(pixels.writable(), sizeof(float));
  consume_whole(sink, info, pixels.data());
}

void decode_pnm(const ImageFile& file, PixelSink& sink) {
  const auto header = read_header(as_text(file.bytes()));
  if (!header || header->max_value == 0 || header->max_value > 65535) {
    throw BadImage(ProblemKind::corrupt, "its header is damaged");
  }
  ImageInfo info{.width = header->width,
                 .height = header->height,
                 .model = header->samples() == 3 ? ColorModel::rgb : ColorModel::gray,
                 .type = header->max_value > 255 ? SampleType::uint16 : SampleType::uint8,
                 .samples = header->samples()};
  check_limits(info);
  const Bytes stored = file.bytes().subspan(header->bytes);
  if (stored.size() < header->min_pixel_bytes()) throw pnm_truncated();
  const Levels levels = stretched_levels(static_cast<unsigned>(header->max_value));
  if (!header->is_bitmap() && header->max_value < 255) info.levels = &levels;
  if (header->max_value > 255 && header->max_value < 65535) info.white = static_cast<uint16_t>(header->max_value);
  sink.begin(info);
  if (header->form > '4' && info.type == SampleType::uint8) return consume_whole(sink, info, stored.data());
  sink.reserve(info.width * info.height * info.pixel_bytes());
  Buffer pixels(info.width * info.height * info.pixel_bytes());
  read_pnm_samples(stored, *header, pixels.writable());
  consume_whole(sink, info, pixels.data());
}

}  // namespace

extern const Format pnm_format{.name = "PNM",
                               .extensions = ".pbm .pgm .ppm .pnm",
                               .matches = [](Bytes head, std::string_view) { return is_pnm(head); },
                               .decode = decode_pnm,
                               .example = "P2 3 2 255  0 40 90  160 200 255\n"};

extern const Format pfm_format{.name = "PFM",
                               .extensions = ".pfm",
                               .matches =
                                   [](Bytes head, std::string_view) {
                                     return has_signature(head, {"PF\n", "Pf\n"});
                                   },
                               .decode = decode_pfm,
                               .example = "Pf\n2 1\n1\n\x3e\x99\x99\x9a\x3f\x33\x33\x33"};

}  // namespace pixstat::inline formats
