#pragma once

#include <string_view>

#include "core/base/error.hpp"
#include "core/image/pixels.hpp"
#include "core/storage/byte_source.hpp"

namespace pixstat {

struct Format {
  std::string_view name;
  /// ".a .b". A name never decides the format; it only says that the file claims to be an image.
  std::string_view extensions;
  bool (*matches)(Bytes head) = nullptr;
  /// Null for a format that is only recognised.
  void (*decode)(const ByteSource& file, PixelSink& sink) = nullptr;
  Orientation (*orientation)(const ByteSource& file) = [](const ByteSource&) { return Orientation(); };
  /// Pillow turns it without being asked.
  bool always_turns = false;
  /// The decoder reads by offset, so a large file can stay on disk.
  bool seeks = false;
  /// What to do about a format without a decoder.
  std::string_view hint;
};

/// How much of a file's start `sniff` wants.
inline constexpr size_t sniff_bytes = 1024;

/// The format of the file that begins so, or null.
const Format* sniff(Bytes head);
/// The same, but null too for a format without a decoder.
const Format* decodable_format(Bytes head);
/// The format that a file of this name claims to have, or null.
const Format* format_named(std::string_view path);

/// Why a file that is, or claims to be, an image has no decoder.
BadImage why_undecodable(Bytes head, std::string_view path);

}  // namespace pixstat
