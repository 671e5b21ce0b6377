#include "core/formats/arrays/numpy_header.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/limits.hpp"
#include "core/base/text.hpp"

namespace pixstat::inline formats {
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
  constexpr std::array<std::pair<std::string_view, SampleType>, 12> codes{{{"b1", uint8},
                                                                           {"u1", uint8},
                                                                           {"i1", int8},
                                                                           {"u2", uint16},
                                                                           {"i2", int16},
                                                                           {"u4", uint32},
                                                                           {"i4", int32},
                                                                           {"u8", uint32},
                                                                           {"i8", int32},
                                                                           {"f2", float16},
                                                                           {"f4", float32},
                                                                           {"f8", float64}}};
  for (const auto& [code, type] : codes) {
    if (descr.size() == 3 && descr.ends_with(code)) return type;
  }
  return std::nullopt;
}

}  // namespace

std::optional<StoredType> NumpyHeader::stored_type() const {
  const auto type = sample_type(descr);
  if (!type) return std::nullopt;
  return StoredType{.type = *type,
                    .big_endian = descr.starts_with('>'),
                    .is_wide = descr.ends_with("i8") || descr.ends_with("u8"),
                    .is_boolean = descr.ends_with("b1")};
}

Unread NumpyHeader::why_unread() const {
  if (shape.size() < 3)
    return Skipped{descr.ends_with('O') ? "pickled array" : "array of text, records or complex numbers"};
  return Failed{
      ProblemKind::unsupported,
      fmt::format("arrays of type '{}' are not supported; save it as integers or floats", descr.substr(0, 16))};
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

}  // namespace pixstat::inline formats
