#include "core/formats/video/containers.hpp"

#include <array>
#include <bit>

#include "core/formats/format.hpp"

namespace pixstat::video {
namespace {

constexpr std::string_view ebml_header = "\x1A\x45\xDF\xA3";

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
  return {mp4_box_size(header), has_signature(header, {"mdat", "moov", "moof"}, 4)};
}

Piece matroska_element(Bytes header) {
  if (!has_signature(header, {ebml_header, ebml_segment}) || header[4] == 0) return {};
  const auto [size_bytes, size] = ebml_size(&header[4]);
  return {size ? 4 + size_bytes + *size : 0};
}

Piece avi_chunk(Bytes header) {
  const uint64_t size = load_little_endian<uint32_t>(&header[4]);
  return {has_at(header, 0, "RIFF") && size != UINT32_MAX ? 8 + size : 0};
}

}  // namespace

PieceHeader header_at(const ByteSource& file, uint64_t at) {
  PieceHeader header{};
  file.read_at(at, header);
  return header;
}

uint64_t mp4_box_size(Bytes header) {
  const uint64_t size = load_big_endian<uint32_t>(header.data());
  return size == 1 ? load_big_endian<uint64_t>(&header[8]) : size;
}

EbmlSize ebml_size(const uint8_t* field) {
  const auto length = static_cast<unsigned>(std::countl_zero(static_cast<uint8_t>(*field | 1))) + 1;
  const uint64_t unknown = (uint64_t{1} << (7 * length)) - 1;
  const uint64_t size = load_big_endian<uint64_t>(field) >> (64 - 8 * length) & unknown;
  return {length, size != unknown ? std::optional(size) : std::nullopt};
}

std::optional<Container> container_of(Bytes head) {
  if (has_at(head, 0, ebml_header)) return Container::matroska;
  if (has_at(head, 0, "RIFF") && has_at(head, 8, "AVI ")) return Container::avi;
  return is_mp4(head) ? std::optional(Container::mp4) : std::nullopt;
}

bool ends_early(const ByteSource& file, Container container) {
  constexpr std::array readers{mp4_box, matroska_element, avi_chunk};
  for (uint64_t at = 0; at < file.size();) {
    const Piece piece = readers.at(static_cast<size_t>(container))(header_at(file, at));
    if (piece.size > file.size() - at) return piece.is_needed;
    if (piece.size < 8) break;
    at += piece.size;
  }
  return false;
}

}  // namespace pixstat::video
