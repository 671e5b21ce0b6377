#pragma once

#include "core/base/error.hpp"
#include "core/formats/video/plan.hpp"
#include "core/fs/byte_source.hpp"

/// A download into a file of full size leaves zeros where it was interrupted. FFmpeg takes them for the clip's end.
namespace pixstat::video {

inline BadImage zero_filled() {
  return {ProblemKind::truncated, "it has only zeros where the clip should go on, as after an interrupted download"};
}

/// Whether the file has only zeros from here to its end.
inline bool is_zeros_from(const ByteSource& file, uint64_t offset) {
  constexpr size_t max_piece_bytes = size_t{256} << 10;
  for (Buffer piece; offset < file.size(); offset += piece.size()) {
    piece.resize(std::clamp<size_t>(2 * piece.size(), 16, max_piece_bytes));  // Mostly the first bytes tell.
    const Bytes bytes = piece.bytes().first(file.read_at(offset, piece.writable()));
    if (as_text(bytes).find_first_not_of('\0') != std::string_view::npos) return false;
  }
  return true;
}

/// Whether zeros stand where the container needs a header or an index. Zeros after a whole clip are only padding.
/// Those within the last frames are for the helper to find.
bool has_zeros_for_structure(const ByteSource& file, Container container);

}  // namespace pixstat::video
