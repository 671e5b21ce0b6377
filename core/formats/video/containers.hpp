#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/formats/video/plan.hpp"
#include "core/fs/byte_source.hpp"

namespace pixstat::video {

inline constexpr std::string_view ebml_segment = "\x18\x53\x80\x67";

/// The start of one of the pieces that a file is a row of. It has zeros past the file's end.
using PieceHeader = std::array<uint8_t, 16>;
PieceHeader header_at(const ByteSource& file, uint64_t at);

/// With its header. 0 if that is not stated.
uint64_t mp4_box_size(Bytes header);

struct EbmlSize {
  /// Of the field itself.
  unsigned bytes;
  /// None if it is not stated.
  std::optional<uint64_t> size;
};
/// `field` has eight bytes, and the first is not 0.
EbmlSize ebml_size(const uint8_t* field);

/// The container of a file that begins so, unless it says that it holds sound or still images.
std::optional<Container> container_of(Bytes head);

/// Whether the file is shorter than its container states. FFmpeg takes many such cuts for the end.
bool ends_early(const ByteSource& file, Container container);

}  // namespace pixstat::video
