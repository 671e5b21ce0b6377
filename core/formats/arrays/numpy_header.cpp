#include "core/formats/arrays/numpy_header.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/image/unpack.hpp"

namespace pixstat {
namespace {

BrokenContainer damaged_header() {
  return BrokenContainer{"is cut short or damaged in its NumPy header"};
}

/// What follows `key` in the text of a Python dict.
std::string_view value_of(std::string_view dict, std::string_view key) {
  size_t at = dict.rfind(fmt::format("'{}'", key));
  if (at == std::string_view::npos) at = dict.rfind(fmt::format("\"{}\"", key));
  at = dict.find(':', at);
  if (at == std::string_view::npos) throw damaged_header();
  return trimmed(dict.substr(at + 1));
}

std::vector<uint64_t> parse_shape(std::string_view text) {
  const size_t end = text.find(')');
  if (!text.starts_with('(') || end == std::string_view::npos) throw damaged_header();
  std::vector<uint64_t> shape;
  for (std::string_view word : split(text.substr(1, end - 1), ',')) {
    word = trimmed(word);
    if (word.empty()) continue;
    if (word.ends_with('L')) word.remove_suffix(1);  // From Python 2.
    const auto size = parse_number<uint64_t>(word);
    if (!size) throw damaged_header();
    shape.push_back(*size);
  }
  return shape;
}

std::optional<SampleType> sample_type(std::string_view descr) {
  using enum SampleType;
  constexpr std::array<std::pair<std::string_view, SampleType>, 10> codes{{{"b1", uint8},
                                                                           {"u1", uint8},
                                                                           {"i1", int8},
                                                                           {"u2", uint16},
                                                                           {"i2", int16},
                                                                           {"u4", uint32},
                                                                           {"i4", int32},
                                                                           {"f2", float16},
                                                                           {"f4", float32},
                                                                           {"f8", float64}}};
  for (const auto& [code, type] : codes) {
    if (descr.size() == 3 && descr.ends_with(code)) return type;
  }
  return std::nullopt;
}

bool is_color_count(uint64_t size) {
  return size == 1 || size == 3 || size == 4;
}

/// Why N x H x W is not the only likely reading of this shape, if it is not.
std::optional<std::string_view> doubt_about_gray_stack(uint64_t n, uint64_t h, uint64_t w) {
  if (n == 3 || n == 4) {
    return "one image with its channels first, or gray images. For the one, add --channels-first; for the others, "
           "save it as array[..., None]";
  }
  if (2 * w < std::min(n, h) && (n == h || w <= 16)) {
    return "one image of many bands, or gray images. Save it as array[None] for the one, and as array[..., None] for "
           "the others";
  }
  return std::nullopt;
}

/// Few channels, fewer than rows and columns, or square patches of many bands.
bool is_clearly_channels_last(uint64_t h, uint64_t w, uint64_t c) {
  return c <= 4 || c < std::min(h, w) || (h == w && w != c && h > 4);
}

/// Hyperspectral scenes, such as 145 x 145 x 200 and 610 x 340 x 103. Stacks of gray images are mostly square or long.
bool may_be_a_scene(uint64_t n, uint64_t h, uint64_t w) {
  return h != w && std::min(n, h) >= 64 && n <= 8 * h && w <= 512;
}

}  // namespace

bool NumpyHeader::may_hold_images() const {
  return shape.size() >= 3 && std::count(shape.begin(), shape.end(), 0) == 0;
}

std::string NumpyHeader::shape_text() const {
  return fmt::format("({})", fmt::join(shape, ", "));
}

NumpyHeader read_numpy_header(Stream& stream) {
  const Bytes start = stream.peek(12);
  if (start.size() < 12 || !has_at(start, 0, "\x93NUMPY") || start[6] < 1 || start[6] > 3) throw damaged_header();
  const size_t prefix = start[6] == 1 ? 10 : 12;
  const size_t length =
      prefix == 10 ? load_little_endian<uint16_t>(&start[8]) : load_little_endian<uint32_t>(&start[8]);
  if (length > limits::npy_header_bytes) {
    throw BrokenContainer(fmt::format("has a header of more than {}", count_of(limits::npy_header_bytes, "byte")));
  }
  const Buffer bytes = stream.read_up_to(prefix + length);
  if (bytes.size() < prefix + length) throw damaged_header();
  const std::string_view dict = as_text(bytes.bytes().subspan(prefix));

  NumpyHeader header{.shape = parse_shape(value_of(dict, "shape"))};
  const std::string_view order = value_of(dict, "fortran_order");
  header.fortran_order = order.starts_with("True");
  if (!header.fortran_order && !order.starts_with("False")) throw damaged_header();
  const std::string_view descr = value_of(dict, "descr");
  if (descr.find_first_of("'\"") == 0) header.descr = split(descr, descr[0]).at(1);
  return header;
}

std::variant<ArrayLayout, AmbiguousInput, Rejected> layout_of(const NumpyHeader& header, bool channels_first) {
  const auto type = sample_type(header.descr);
  if (!type) {
    return Rejected{
        ProblemKind::unsupported,
        fmt::format("arrays of type '{}' are not supported; save it with astype('int32') or another type of "
                    "at most 32 bits, or as float64",
                    header.descr.substr(0, 16))};
  }
  if (header.shape.size() > 4) {
    return Rejected{
        ProblemKind::unsupported,
        fmt::format("its shape {} has more than four axes; reshape it to N x H x W x C", header.shape_text())};
  }
  const auto ask = [&](std::string_view readings) {
    return AmbiguousInput{fmt::format("has the shape {}, which may be {}", header.shape_text(), readings)};
  };

  std::vector<uint64_t> shape = header.shape;
  const bool single = shape.size() == 3 && (channels_first || is_color_count(shape[2]));
  if (single) {
    shape.insert(shape.begin(), 1);
  } else if (shape.size() == 3) {
    if (const auto doubt = doubt_about_gray_stack(shape[0], shape[1], shape[2])) return ask(*doubt);
    shape.push_back(1);
  } else if (!channels_first && shape[0] != 1 && !is_clearly_channels_last(shape[1], shape[2], shape[3])) {
    return ask(
        "images with their channels first, or volumes. For the first, add --channels-first; volumes can be saved "
        "as gray slices, array.reshape(-1, H, W, 1)");
  } else if (!channels_first && shape[3] > 4 && (shape[1] <= 4 || (shape[1] < shape[2] && shape[2] == shape[3]))) {
    return ask("an image with its channels first. If so, add --channels-first");
  }
  if (channels_first) std::rotate(shape.begin() + 1, shape.begin() + 2, shape.end());

  ArrayLayout layout{.images = shape[0],
                     .info = {.width = shape[2], .height = shape[1], .type = *type, .samples = shape[3]},
                     .channels_first = channels_first,
                     .big_endian = header.descr.starts_with('>'),
                     .single = single,
                     .fortran_order = header.fortran_order};
  if (header.shape.size() == 3 && !single && may_be_a_scene(shape[0], shape[1], shape[2])) layout.note = Note::scene;
  static const Levels black_and_white = stretched_levels(1);
  if (header.descr.ends_with("b1")) layout.info.levels = &black_and_white;
  return layout;
}

}  // namespace pixstat
