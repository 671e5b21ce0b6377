#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

/// What pixstat and pixstat-video say to each other, as packed values. The helper first plans a clip. Then any number
/// of helpers decode one part of it each.
namespace pixstat::video {

enum class Container : uint8_t { mp4, matroska, avi };

/// Which frames count: those at floor((i + 0.5) * length / wanted), or all if `wanted` is 0.
struct Picks {
  uint64_t wanted = 0;
  uint64_t length = 0;

  /// How many of them come before this frame.
  uint64_t before(uint64_t frame) const {
    return wanted == 0 ? frame : (2 * wanted * frame + length - 1) / (2 * length);
  }
  /// More than 1 where a clip has fewer frames than are wanted.
  uint64_t times(uint64_t frame) const { return before(frame + 1) - before(frame); }
};

/// When a packet is shown, and a time from which seeking backwards does not pass it.
struct PacketTime {
  int64_t pts = INT64_MIN;
  int64_t seek = INT64_MIN;
};

/// Frames that are decoded one after another. By default, they are all that the decoder gives.
struct FrameRun {
  /// The number of the first. Unless that is 0, it is a keyframe, to which the decoder seeks.
  uint64_t first_frame = 0;
  uint64_t frames = 0;
  PacketTime first;
  int64_t last_pts = INT64_MAX;

  bool is_whole_clip() const { return frames == 0; }
};

using ClipPart = std::vector<FrameRun>;
/// So that a part fits a request.
inline constexpr size_t max_part_runs = 64;

struct Question {
  enum class About : uint8_t { plan, orientation };

  About about = About::plan;
  Container container = Container::mp4;
  uint64_t wanted_frames = 0;
};

struct ClipPlan {
  /// Of the first frame.
  uint32_t width = 0;
  uint32_t height = 0;
  /// The part's length is known only if it wants some frames.
  Picks picks;
  std::vector<ClipPart> parts;
  /// The parts are long enough to gain from threads in their decoders.
  bool has_long_parts = false;
  bool has_more_streams = false;

  static auto fields(auto& self) {
    return std::tie(self.width, self.height, self.picks, self.parts, self.has_long_parts, self.has_more_streams);
  }
};

struct PartRequest {
  Container container = Container::mp4;
  uint32_t width = 0;
  uint32_t height = 0;
  Picks picks;
  ClipPart runs;
  int threads = 1;

  static auto fields(auto& self) {
    return std::tie(self.container, self.width, self.height, self.picks, self.runs, self.threads);
  }
};

}  // namespace pixstat::video
