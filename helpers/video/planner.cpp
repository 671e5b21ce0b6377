#include "helpers/video/planner.hpp"

#include <algorithm>
#include <array>

#include "core/formats/video/zero_fill.hpp"

namespace pixstat::video {
namespace {

bool is_interlaced(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
  return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
#else
  return frame.interlaced_frame != 0;
#endif
}

/// Each part opens the file and a decoder again, which should be little beside its frames.
constexpr uint64_t usual_part_pixels = uint64_t{64} << 20;
constexpr uint64_t usual_part_frames = 1000;
/// A longer clip has longer parts, since its index takes longer to read.
constexpr uint64_t usual_parts = 512;

struct Packet {
  PacketTime time;
  bool is_key = false;
  /// An edit list hides it.
  bool is_hidden = false;
  /// The packet may hold no frame.
  bool is_filler = false;
};

/// Finds zeros that begin within the frames at a file's end, of which a decoder may make a picture without complaint.
class ZeroTail {
 public:
  void add(const AVPacket& packet) {
    if (packet.size == 0) return;
    is_padded_ = is_padded_ || zeros_ > max_stray_zeros;
    const std::string_view bytes = as_text({packet.data, static_cast<size_t>(packet.size)});
    size_ = bytes.size();
    zeros_ = size_ - (bytes.find_last_not_of('\0') + 1);
    end_ = static_cast<uint64_t>(packet.pos) + size_;
  }

  bool has_lost_data(const Demuxer& demuxer) const {
    // In these, zeros are black.
    constexpr std::array plain{AV_CODEC_ID_RAWVIDEO, AV_CODEC_ID_HUFFYUV, AV_CODEC_ID_FFVHUFF,
                               AV_CODEC_ID_R210,     AV_CODEC_ID_R10K,    AV_CODEC_ID_AVRP};
    // Their frames end in a stop bit or a marker, unless the encoder pads them.
    constexpr std::array marked{AV_CODEC_ID_H264,  AV_CODEC_ID_HEVC,  AV_CODEC_ID_AV1,
                                AV_CODEC_ID_MPEG4, AV_CODEC_ID_MJPEG, AV_CODEC_ID_PNG};
    const AVCodecID codec = demuxer.stream().codecpar->codec_id;
    const bool lacks_mark = std::ranges::count(marked, codec) > 0 && !is_padded_ && zeros_ > max_stray_zeros;
    const bool is_all_zeros = size_ > 1 && zeros_ == size_ && std::ranges::count(plain, codec) == 0;
    return (lacks_mark || is_all_zeros) && is_zeros_from(demuxer.file(), end_);
  }

 private:
  /// The rest of a start code, or what fills a word.
  static constexpr size_t max_stray_zeros = 3;

  bool is_padded_ = false;
  /// Of the last packet.
  size_t size_ = 0;
  size_t zeros_ = 0;
  uint64_t end_ = 0;
};

std::vector<Packet> list_packets(Demuxer& demuxer) {
  // MPEG-4's frames that are not coded. FFmpeg's mpeg4_unpack_bframes has the same bound.
  const int max_filler_bytes = demuxer.stream().codecpar->codec_id == AV_CODEC_ID_MPEG4 ? 19 : 0;
  std::vector<Packet> packets;
  ZeroTail tail;
  while (const AVPacket* const packet = demuxer.next()) {
    tail.add(*packet);
    packets.push_back({{packet->pts, packet->dts == AV_NOPTS_VALUE ? packet->pts : std::min(packet->pts, packet->dts)},
                       (packet->flags & AV_PKT_FLAG_KEY) != 0,
                       (packet->flags & AV_PKT_FLAG_DISCARD) != 0,
                       packet->size <= max_filler_bytes});
  }
  if (tail.has_lost_data(demuxer)) throw zero_filled();
  const auto indexed = static_cast<size_t>(avformat_index_get_entries_count(&demuxer.stream()));
  if (packets.empty() && indexed > 0)
    throw BadImage(ProblemKind::unsupported, "its frames are not in the file, and other files are never opened");
  if (packets.size() < indexed) throw BadImage(ProblemKind::corrupt, "it lacks frames that its index names");
  return packets;
}

int64_t pts_of(const Packet& packet) {
  return packet.time.pts;
}

/// The packet of each frame, in the order in which they are shown. Empty if the timestamps do not tell that.
std::vector<Packet> frames_among(std::vector<Packet> packets, int64_t first_pts) {
  if (std::ranges::any_of(packets, [](const Packet& it) { return it.is_filler || pts_of(it) == AV_NOPTS_VALUE; }))
    return {};
  std::ranges::sort(packets, {}, pts_of);
  std::erase_if(packets, [&](const Packet& it) { return pts_of(it) < first_pts; });
  while (!packets.empty() && packets.back().is_hidden) packets.pop_back();
  const bool is_regular = !packets.empty() && pts_of(packets.front()) == first_pts &&
                          std::ranges::none_of(packets, &Packet::is_hidden) &&
                          std::ranges::adjacent_find(packets, {}, pts_of) == packets.end();
  return is_regular ? std::move(packets) : std::vector<Packet>();
}

/// From each keyframe, a run goes as far as the last frame before the next one that is picked.
std::vector<ClipPart> cut_into_parts(const std::vector<Packet>& frames, Picks picks, uint64_t part_frames) {
  std::vector<ClipPart> parts;
  uint64_t frames_in_part = 0;
  for (size_t first = 0, next_key = 0; first < frames.size(); first = next_key) {
    size_t end = first;
    do {
      if (picks.times(next_key++) > 0) end = next_key;
    } while (next_key < frames.size() && !frames[next_key].is_key);
    if (end == first) continue;

    if (parts.empty() || frames_in_part >= part_frames || parts.back().size() == max_part_runs) {
      parts.emplace_back();
      frames_in_part = 0;
    }
    ClipPart& runs = parts.back();
    if (runs.empty() || runs.back().first_frame + runs.back().frames != first)
      runs.push_back({.first_frame = first, .first = frames[first].time});
    runs.back().frames = end - runs.back().first_frame;
    runs.back().last_pts = pts_of(frames[end - 1]);
    frames_in_part += end - first;
  }
  return parts;
}

/// A raw stream that was copied into a container gets rising timestamps, whatever the order of its frames.
bool gives_rising_timestamps(FrameReader& reader, int64_t previous_pts) {
  for (int tried = 0; tried < 32; ++tried) {
    const AVFrame* const frame = reader.next();
    if (frame == nullptr) break;
    if (frame->pts <= previous_pts) return false;
    previous_pts = frame->pts;
  }
  return true;
}

/// Each run that cannot begin at its keyframe decodes all that comes before, which only a few may do.
bool is_worth_seeking(FrameReader& reader, const std::vector<ClipPart>& parts) {
  size_t runs = 0;
  for (const ClipPart& part : parts) runs += part.size();
  return runs <= 4 || reader.seek(parts.back().back().first) != nullptr;
}

uint64_t count_by_decoding(FrameReader& reader) {
  reader.rewind();
  uint64_t frames = 0;
  while (reader.next() != nullptr) ++frames;
  return frames;
}

}  // namespace

ClipPlan plan_clip(Demuxer& demuxer, uint64_t wanted_frames) {
  std::vector<Packet> packets = list_packets(demuxer);
  demuxer.rewind();
  FrameReader reader(demuxer, 1);
  const AVFrame* const first = reader.next();
  if (first == nullptr) throw BadImage(ProblemKind::corrupt, "it has no frames");
  ClipPlan plan{.width = static_cast<uint32_t>(first->width),
                .height = static_cast<uint32_t>(first->height),
                .has_more_streams = demuxer.has_more_streams()};

  const uint64_t length = packets.size();
  const uint64_t least_frames = std::min(usual_part_pixels / plan.width / plan.height + 1, usual_part_frames);
  // VP8 has packets that are never shown, and interlaced video may have one for each field.
  const bool has_packet_per_frame = demuxer.stream().codecpar->codec_id != AV_CODEC_ID_VP8 && !is_interlaced(*first);
  const int64_t first_pts = first->pts;
  if (has_packet_per_frame && (wanted_frames > 0 || length > least_frames)) {
    const bool hides_order = reader.may_reorder() && std::ranges::is_sorted(packets, {}, pts_of);
    const std::vector<Packet> frames = frames_among(std::move(packets), first_pts);
    plan.picks = {wanted_frames, frames.size()};
    if (!hides_order || gives_rising_timestamps(reader, first_pts))
      plan.parts = cut_into_parts(frames, plan.picks, std::max(least_frames, length / usual_parts));
    if (!is_worth_seeking(reader, plan.parts)) plan.parts.clear();
  }
  if (plan.parts.empty()) {
    plan.picks = {wanted_frames, wanted_frames > 0 ? count_by_decoding(reader) : 0};
    plan.parts = {{FrameRun()}};
  }
  plan.has_long_parts = length / plan.parts.size() > 2 * least_frames;
  return plan;
}

}  // namespace pixstat::video
