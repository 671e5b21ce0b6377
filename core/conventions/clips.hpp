#pragma once

#include <string_view>

/// What a path says of video. Clips are series of their own, so that they are never summed with photographs.
namespace pixstat::inline conventions {

inline constexpr std::string_view video_extensions = ".mp4 .m4v .mov .3gp .webm .mkv .avi";
inline constexpr std::string_view unsupported_video_extensions =
    ".mpg .mpeg .m2ts .vob .flv .wmv .ogv .mxf .y4m .h264 .h265 .hevc .ivf";

/// The first word of a clip's marker, and the whole marker of a clip that `camera_of` knows.
inline constexpr std::string_view clip_marker = "clip", camera_marker = "camera";

bool is_clip_name(std::string_view path);
bool is_marker_of_clips(std::string_view marker);

/// The camera in a path that LeRobot gives a clip. Empty for any other path.
std::string_view camera_of(std::string_view path);

}  // namespace pixstat::inline conventions
