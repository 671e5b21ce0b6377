#include "core/formats/video/containers.hpp"

#include <array>
#include <bit>

#include "core/formats/format.hpp"

namespace pixstat::video {
namespace {

constexpr std::string_view ebml_header = "\x1A\x45\xDF\xA3";
constexpr std::string_view ebml_segment = "\x18\x53\x80\x67";

bool is_mp4(Bytes head) {
  // Old QuickTime files have no brands.
  if (!has_at(head, 4, "ftyp"))
    return has_at(head, 4, "mdat") || (has_signature(head, {"moov", "wide", "free", "skip"}, 4) && head[0] == 0);
  return !has_signature(head, {"M4A ", "M4B ", "M4P "}, 8) &&
         !has_brand(head, {"avif", "avis", "heic", "heix", "mif1", "msf1", "crx "});
}

/// One of the pieces that a file is a row of.
struct Piece {
  /// With its header. 0 if that is not stated, or if this is not a piece.
  uint64_t size = 0;
  /// Others may be any bytes that were appended to the file.
  bool is_needed = true;
};

Piece mp4_box(Bytes header) {
  const uint64_t size = load_big_endian<uint32_t>(header.data());
  return {size == 1 ? load_big_endian<uint64_t>(&header[8]) : size, has_signature(header, {"mdat", "moov", "moof"}, 4)};
}

Piece matroska_element(Bytes header) {
  if (!has_signature(header, {ebml_header, ebml_segment}) || header[4] == 0) return {};
  const auto length = static_cast<unsigned>(std::countl_zero(header[4])) + 1;
  const uint64_t unknown = (uint64_t{1} << (7 * length)) - 1;
  const uint64_t size = load_big_endian<uint64_t>(&header[4]) >> (64 - 8 * length) & unknown;
  return {size == unknown ? 0 : 4 + length + size};
}

Piece avi_chunk(Bytes header) {
  const uint64_t size = load_little_endian<uint32_t>(&header[4]);
  return {has_at(header, 0, "RIFF") && size != UINT32_MAX ? 8 + size : 0};
}

}  // namespace

std::optional<Container> container_of(Bytes head) {
  if (has_at(head, 0, ebml_header)) return Container::matroska;
  if (has_at(head, 0, "RIFF") && has_at(head, 8, "AVI ")) return Container::avi;
  return is_mp4(head) ? std::optional(Container::mp4) : std::nullopt;
}

bool ends_early(const ByteSource& file, Container container) {
  constexpr std::array readers{mp4_box, matroska_element, avi_chunk};
  for (uint64_t at = 0; at < file.size();) {
    std::array<uint8_t, 16> header{};
    file.read_at(at, header);
    const Piece piece = readers.at(static_cast<size_t>(container))(header);
    if (piece.size > file.size() - at) return piece.is_needed;
    if (piece.size < 8) break;
    at += piece.size;
  }
  return false;
}

}  // namespace pixstat::video
