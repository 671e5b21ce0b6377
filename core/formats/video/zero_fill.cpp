#include "core/formats/video/zero_fill.hpp"

#include <bit>

#include "core/formats/format.hpp"
#include "core/formats/video/containers.hpp"

namespace pixstat::video {
namespace {

/// Whether the bytes of an MP4 or AVI header are zeros to the file's end, from its name's last letter or before.
bool is_blank(const ByteSource& file, const PieceHeader& header, uint64_t at, size_t name_end) {
  return header.at(name_end - 1) == 0 && is_zeros_from(file, at + name_end - 1);
}

/// A track's tables have no entry that is all zeros.
bool has_blank_entry(const ByteSource& file, const PieceHeader& box, uint64_t at, uint64_t end) {
  uint64_t entries = load_big_endian<uint32_t>(&box[12]);
  uint64_t first = at + 16;
  uint64_t entry_bytes = 4;
  if (has_at(box, 4, "stsz") && entries == 0) {  // That field is otherwise the size of every frame.
    entries = load_big_endian<uint32_t>(header_at(file, first).data());
    first += 4;
  } else if (has_signature(box, {"co64", "stts", "ctts"}, 4)) {
    entry_bytes = 8;
  } else if (has_at(box, 4, "stsc")) {
    entry_bytes = 12;
  } else if (!has_signature(box, {"stco", "stss"}, 4)) {
    return false;
  }
  return entries > 0 && first + entries * entry_bytes <= end &&
         is_zeros_from(file, first + (entries - 1) * entry_bytes);
}

struct MovieIndex {
  bool is_blank = false;
  bool announces_fragments = false;
};

MovieIndex look_through_moov(const ByteSource& file, uint64_t at, uint64_t end) {
  MovieIndex index;
  while (at + 8 <= end && !index.is_blank) {
    const PieceHeader box = header_at(file, at);
    const uint64_t size = mp4_box_size(box);
    index.is_blank = is_blank(file, box, at, 8) || has_blank_entry(file, box, at, at + std::min(size, end - at));
    index.announces_fragments = index.announces_fragments || has_at(box, 4, "mvex");
    if (size < 8 || size > end - at) break;
    at += has_signature(box, {"trak", "mdia", "minf", "stbl"}, 4) ? 8 : size;
  }
  return index;
}

bool mp4_has_zeros(const ByteSource& file) {
  // Nothing tells how many fragments there are, but for their index, which comes last.
  bool needs_more = true;
  for (uint64_t at = 0; at + 8 <= file.size();) {
    const PieceHeader box = header_at(file, at);
    if (load_big_endian<uint64_t>(box.data()) == 0) return needs_more;
    if (needs_more && is_blank(file, box, at, 8)) return true;
    const uint64_t size = mp4_box_size(box);
    if (size < 8 || size > file.size() - at) break;
    if (has_at(box, 4, "moov")) {
      const MovieIndex index = look_through_moov(file, at + 8, at + size);
      if (index.is_blank) return true;
      needs_more = index.announces_fragments;
    }
    needs_more = needs_more && !has_at(box, 4, "mfra");
    at += size;
  }
  return false;
}

bool matroska_has_zeros(const ByteSource& file) {
  constexpr std::string_view cluster = "\x1F\x43\xB6\x75";
  uint64_t end = file.size();
  for (uint64_t at = 0; at < end;) {
    const PieceHeader header = header_at(file, at);
    const size_t id_bytes = std::min(static_cast<size_t>(std::countl_zero(header[0])) + 1, size_t{4});
    if (header[0] == 0 || header.at(id_bytes) == 0) return is_zeros_from(file, at + id_bytes);
    const auto [size_bytes, size] = ebml_size(&header.at(id_bytes));
    at += id_bytes + size_bytes;
    const uint64_t next = size ? std::min(at + *size, end) : end;
    if (has_at(header, 0, ebml_segment)) {
      end = next;
    } else if (next < end || !has_at(header, 0, cluster)) {
      at = next;  // Zeros that begin in an earlier cluster also cover the next one's header.
    }
  }
  return false;
}

bool avi_has_zeros(const ByteSource& file) {
  uint64_t end = 0;
  for (uint64_t at = 0; at + 8 <= file.size();) {
    const PieceHeader chunk = header_at(file, at);
    const uint64_t size = load_little_endian<uint32_t>(&chunk[4]);
    const uint64_t next = at + 8 + size + size % 2;
    if (has_at(chunk, 0, "RIFF")) {
      end = next;
    } else if (at >= end) {
      break;
    } else if (is_blank(file, chunk, at, 4)) {
      return true;
    } else if (has_at(chunk, 0, "idx1")) {
      if (size >= 16 && next <= file.size() && is_zeros_from(file, next - 16)) return true;
      at = std::max(next, end);
      continue;
    }
    // As in Matroska, only the last list needs a look inside.
    at = has_signature(chunk, {"RIFF", "LIST"}) && next >= end ? at + 12 : next;
  }
  return false;
}

}  // namespace

bool has_zeros_for_structure(const ByteSource& file, Container container) {
  if (container == Container::mp4) return mp4_has_zeros(file);  // FFmpeg also ends at a gap between fragments.
  if (!is_zeros_from(file, file.size() - 1)) return false;
  return container == Container::avi ? avi_has_zeros(file) : matroska_has_zeros(file);
}

}  // namespace pixstat::video
