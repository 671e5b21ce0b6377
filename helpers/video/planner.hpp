#pragma once

#include "helpers/video/frame_reader.hpp"

namespace pixstat::video {

/// Reads all of a clip's packets, and cuts it at keyframes into parts. They depend only on the clip and on
/// `wanted_frames`. A clip whose packets do not tell its frames is one part. Throws BadImage.
ClipPlan plan_clip(Demuxer& demuxer, uint64_t wanted_frames);

}  // namespace pixstat::video
