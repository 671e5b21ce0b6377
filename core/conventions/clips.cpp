#include "core/conventions/clips.hpp"

#include "core/base/path.hpp"
#include "core/conventions/words.hpp"

namespace pixstat::inline conventions {
namespace {

bool is_numbered(std::string_view name, std::string_view prefix) {
  return name.starts_with(prefix) && is_number(name.substr(prefix.size()));
}

}  // namespace

bool is_clip_name(std::string_view path) {
  path = without_compression(path);
  return has_extension(path, video_extensions) || has_extension(path, unsupported_video_extensions);
}

bool is_marker_of_clips(std::string_view marker) {
  return marker == camera_marker || marker.substr(0, marker.find('/')) == clip_marker;
}

std::string_view camera_of(std::string_view path) {
  const std::string_view stem = without_extension(name_in(path));
  const std::string_view inner = name_in(folder_of(path));
  const std::string_view outer = name_in(folder_of(folder_of(path)));
  if (is_numbered(outer, "chunk-") && is_numbered(stem, "episode_")) return inner;  // Version 2.
  if (is_numbered(inner, "chunk-") && is_numbered(stem, "file-")) return outer;     // Version 3.
  return {};
}

}  // namespace pixstat::inline conventions
