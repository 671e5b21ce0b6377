#include "core/formats/images/orientation.hpp"

// EXIF is a small TIFF structure, and each format has its own place for it. What cannot be read means "as stored", as
// in Pillow.
#include <algorithm>
#include <array>

namespace pixstat::inline formats {
namespace {

constexpr uint64_t orientation_tag = 0x112;
constexpr uint64_t max_entries = 4096;
constexpr std::string_view exif_mark{"Exif\0\0", 6};

Orientation from_exif(Bytes exif) {
  return tiff_orientation(MemorySource(has_at(exif, 0, exif_mark) ? exif.subspan(exif_mark.size()) : exif));
}

/// As much of it as there is.
Bytes piece_of(Bytes bytes, size_t at, size_t size) {
  return bytes.subspan(at, std::min(size, bytes.size() - at));
}

}  // namespace

Orientation tiff_orientation(const ByteSource& file) {
  bool big_endian = false;
  const auto number = [&](uint64_t at, size_t size) {
    std::array<uint8_t, 8> bytes{};
    file.read_at(at, std::span(bytes).first(size));
    if (big_endian) std::reverse(bytes.begin(), bytes.begin() + static_cast<ptrdiff_t>(size));
    return load_little_endian<uint64_t>(bytes.data());
  };
  big_endian = number(0, 1) == 'M';
  const bool is_big = number(2, 2) == 43;
  const size_t word = is_big ? 8 : 4;
  const size_t count_bytes = is_big ? 8 : 2;
  const uint64_t directory = number(word, word);
  for (uint64_t i = 0, count = std::min(number(directory, count_bytes), max_entries); i < count; ++i) {
    const uint64_t entry = directory + count_bytes + i * (4 + 2 * word);
    if (number(entry, 2) != orientation_tag) continue;
    const bool is_long = number(entry + 2, 2) == 4;
    const uint64_t code = number(entry + 4 + word, is_long ? 4 : 2);
    return {code >= 1 && code <= 8 ? static_cast<unsigned>(code) : 1};
  }
  return {};
}

Orientation jpeg_orientation(const ByteSource& file) {
  const Bytes bytes = file.bytes();
  for (size_t at = 2; at + 4 <= bytes.size() && !has_at(bytes, at, "\xFF\xDA");) {
    if (bytes[at] != 0xFF || bytes[at + 1] == 0xFF) {  // Padding.
      ++at;
      continue;
    }
    const size_t size = load_big_endian<uint16_t>(&bytes[at + 2]);
    if (bytes[at + 1] == 0xE1 && has_at(bytes, at + 4, exif_mark)) return from_exif(piece_of(bytes, at + 4, size));
    at += 2 + size;
  }
  return {};
}

Orientation png_orientation(const ByteSource& file) {
  const Bytes bytes = file.bytes();
  for (size_t at = 8; at + 8 <= bytes.size();) {
    const size_t size = load_big_endian<uint32_t>(&bytes[at]);
    if (has_at(bytes, at + 4, "eXIf")) return from_exif(piece_of(bytes, at + 8, size));
    at += 12 + size;
  }
  return {};
}

Orientation webp_orientation(const ByteSource& file) {
  const Bytes bytes = file.bytes();
  for (size_t at = 12; at + 8 <= bytes.size();) {
    const size_t size = load_little_endian<uint32_t>(&bytes[at + 4]);
    if (has_at(bytes, at, "EXIF")) return from_exif(piece_of(bytes, at + 8, size));
    at += 8 + size + size % 2;
  }
  return {};
}

}  // namespace pixstat::inline formats
