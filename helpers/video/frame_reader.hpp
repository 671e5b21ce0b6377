#pragma once

#include <functional>
#include <optional>

#include "helpers/video/demuxer.hpp"

namespace pixstat::video {

/// Decodes a demuxer's packets into frames, in the order in which they are shown. Every call throws BadImage for any
/// damage that it meets. A frame is valid until the next call.
class FrameReader {
 public:
  /// The demuxer must be at the clip's start.
  FrameReader(Demuxer& demuxer, int threads);

  /// Null at the end.
  const AVFrame* next();
  void rewind();
  /// Null if decoding cannot begin there: containers also mark frames from which the picture only builds up.
  const AVFrame* seek(PacketTime keyframe);
  /// Runs must come in their order.
  void read_run(const FrameRun& run, const std::function<void(const AVFrame&)>& take);

  /// Whether the stream says that frames may be stored in another order than they are shown in.
  bool may_reorder() const { return codec_->has_b_frames > 0; }

 private:
  void open_decoder();
  void begin_anew();
  void send_packet();
  void check(int status) const;
  const AVFrame* next_from(int64_t pts);

  Demuxer& demuxer_;
  int threads_;
  Owned<AVCodecContext, avcodec_free_context> codec_;
  Owned<AVFrame, av_frame_free> frame_{allocated(av_frame_alloc())};
  /// Of the first packet, until a frame has come out.
  std::optional<int64_t> opening_pts_;
  bool has_given_frame_ = false;
  /// Frames that follow a keyframe and are shown before it need earlier ones. They are dropped, which is no damage.
  bool is_in_open_start_ = false;
};

}  // namespace pixstat::video
