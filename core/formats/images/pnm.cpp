// OpenCV decodes the pixels. It stretches those of a file whose highest value is below 255 in its text forms only,
// and rounds down, so it is given a header that makes it stretch nothing.
#include <fmt/core.h>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/formats/images/decoders.hpp"
#include "core/formats/images/opencv.hpp"
#include "core/image/unpack.hpp"

namespace pixstat {
namespace {

constexpr std::string_view blanks = " \t\r\n";

struct PnmHeader {
  char form = 0;
  uint64_t width = 0;
  uint64_t height = 0;
  uint64_t highest = 1;
  size_t bytes = 0;

  bool is_bitmap() const { return form == '1' || form == '4'; }

  /// In the text forms a sample takes at least one byte too.
  uint64_t min_pixel_bytes() const {
    if (form == '4') return (width + 7) / 8 * height;
    return width * height * (form == '3' || form == '6' ? 3 : 1) * (form > '4' && highest > 255 ? 2 : 1);
  }
};

/// Reads the next number, past blanks and comments, and the one blank that ends it.
bool take_number(std::string_view& text, uint64_t& number) {
  while (text.find_first_of(" \t\r\n#") == 0) {
    text.remove_prefix(text[0] == '#' ? std::min(text.find_first_of("\r\n"), text.size()) : 1);
  }
  const size_t end = text.find_first_of(blanks);
  const auto value = parse_number<uint64_t>(text.substr(0, end));
  if (!value || end == std::string_view::npos) return false;
  number = *value;
  text.remove_prefix(end + 1);
  return true;
}

bool has_signature(std::string_view text) {
  return text.size() >= 3 && text[0] == 'P' && text[1] >= '1' && text[1] <= '6' &&
         blanks.find(text[2]) != std::string_view::npos;
}

std::optional<PnmHeader> read_header(std::string_view file) {
  if (!has_signature(file)) return std::nullopt;
  PnmHeader header{.form = file[1]};
  std::string_view rest = file.substr(2);
  if (!take_number(rest, header.width) || !take_number(rest, header.height)) return std::nullopt;
  if (!header.is_bitmap() && !take_number(rest, header.highest)) return std::nullopt;
  header.bytes = file.size() - rest.size();
  return header;
}

}  // namespace

bool is_pnm(Bytes head) {
  const std::string_view text = as_text(head);
  // A comment may run past the end of the head.
  return read_header(text) || (has_signature(text) && trimmed(text.substr(2)).starts_with('#'));
}

// OpenCV would divide by the header's scale, of which others heed only the sign: it gives the byte order.
void decode_pfm(const ByteSource& file, PixelSink& sink) {
  std::string_view rest = as_text(file.bytes()).substr(2);
  uint64_t width = 0;
  uint64_t height = 0;
  if (!take_number(rest, width) || !take_number(rest, height) || rest.find('\n') == std::string_view::npos) {
    throw BadImage(ProblemKind::corrupt, "its header is damaged");
  }
  const std::string plain = fmt::format("{}\n{} {}\n{}", as_text(file.bytes().first(2)), width, height,
                                        trimmed(rest).starts_with('-') ? -1 : 1);
  decode_in_module({as_bytes(plain), as_bytes(rest.substr(rest.find('\n')))}, false, nullptr, sink);
}

void decode_pnm(const ByteSource& file, PixelSink& sink) {
  const auto header = read_header(as_text(file.bytes()));
  if (!header || header->highest == 0 || header->highest > 65535) {
    throw BadImage(ProblemKind::corrupt, "its header is damaged");
  }
  check_limits({.width = header->width, .height = header->height});
  const Bytes pixels = file.bytes().subspan(header->bytes);
  if (pixels.size() < header->min_pixel_bytes()) {
    throw BadImage(ProblemKind::truncated, "the file is shorter than its header says");
  }
  std::string plain = fmt::format("P{}\n{} {}\n", header->form, header->width, header->height);
  if (!header->is_bitmap()) plain += fmt::format("{}\n", std::max<uint64_t>(header->highest, 255));
  const Levels levels = stretched_levels(static_cast<unsigned>(header->highest));
  const auto stretch = [&](ImageInfo& info, uint8_t* /*pixels*/) {
    if (!header->is_bitmap() && header->highest < 255) info.levels = &levels;
  };
  // OpenCV also wants a blank behind the last number of a text form.
  decode_in_module({as_bytes(plain), pixels, as_bytes("\n")}, false, stretch, sink);
}

}  // namespace pixstat
