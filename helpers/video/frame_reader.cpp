#include "helpers/video/frame_reader.hpp"

#include <fmt/format.h>

#include <utility>

namespace pixstat::video {

FrameReader::FrameReader(Demuxer& demuxer, int threads) : demuxer_(demuxer), threads_(threads) {
  open_decoder();
}

void FrameReader::open_decoder() {
  const AVStream& stream = demuxer_.stream();
  const AVCodecID id = stream.codecpar->codec_id;
  const AVCodec* const decoder = avcodec_find_decoder(id);
  if (decoder == nullptr)
    throw BadImage(ProblemKind::unsupported,
                   fmt::format("FFmpeg has no decoder for its codec ({})", avcodec_get_name(id)));
  codec_.reset(allocated(avcodec_alloc_context3(decoder)));
  checked(avcodec_parameters_to_context(codec_.get(), stream.codecpar), "its header cannot be read");
  codec_->pkt_timebase = stream.time_base;
  codec_->thread_count = threads_;
  // These two mark the frames that they repair, and with this flag would also stop at the harmless faults of a cut.
  if (id != AV_CODEC_ID_H264 && id != AV_CODEC_ID_MPEG4) codec_->err_recognition = AV_EF_EXPLODE | AV_EF_CRCCHECK;
  // Otherwise it guesses how far frames are reordered where the stream does not say, and drops one if it is wrong.
  if (id == AV_CODEC_ID_H264) codec_->strict_std_compliance = FF_COMPLIANCE_STRICT;
  begin_anew();
  checked(avcodec_open2(codec_.get(), decoder, nullptr), "its decoder cannot start");
}

void FrameReader::begin_anew() {
  opening_pts_.reset();
  has_given_frame_ = is_in_open_start_ = false;
  logged_damage().in_frame = false;
}

void FrameReader::rewind() {
  demuxer_.rewind();
  open_decoder();
}

void FrameReader::check(int status) const {
  if (!is_in_open_start_) checked(status, "a frame cannot be decoded");
}

void FrameReader::send_packet() {
  const AVPacket* const packet = demuxer_.next();
  if (packet != nullptr && packet->size == 0) return;  // It would end the stream.
  if (packet != nullptr && packet->pts != AV_NOPTS_VALUE && !has_given_frame_) {
    if (!opening_pts_) opening_pts_ = packet->pts;
    if (packet->pts < *opening_pts_) is_in_open_start_ = true;
  }
  check(avcodec_send_packet(codec_.get(), packet));
}

const AVFrame* FrameReader::next() {
  int status = 0;
  while ((status = avcodec_receive_frame(codec_.get(), frame_.get())) < 0 && status != AVERROR_EOF)
    status == AVERROR(EAGAIN) ? send_packet() : check(status);

  has_given_frame_ = true;
  const bool was_open_start = std::exchange(is_in_open_start_, false);
  const bool was_repaired = logged_damage().in_frame.exchange(false) && !was_open_start;
  if (was_repaired || frame_->decode_error_flags != 0 || (frame_->flags & AV_FRAME_FLAG_CORRUPT) != 0)
    throw BadImage(ProblemKind::corrupt, "a frame is damaged");
  return status == AVERROR_EOF ? nullptr : frame_.get();
}

const AVFrame* FrameReader::next_from(int64_t pts) {
  const AVFrame* frame = next();
  while (frame != nullptr && frame->pts < pts) frame = next();
  return frame;
}

const AVFrame* FrameReader::seek(PacketTime keyframe) try {
  demuxer_.seek(keyframe);
  avcodec_flush_buffers(codec_.get());
  begin_anew();
  const AVFrame* const frame = next_from(keyframe.pts);
  return frame != nullptr && frame->pts == keyframe.pts && frame->pict_type == AV_PICTURE_TYPE_I ? frame : nullptr;
} catch (const BadImage&) {
  return nullptr;  // If that is damage, decoding from the start will meet it too.
}

void FrameReader::read_run(const FrameRun& run, const std::function<void(const AVFrame&)>& take) {
  const AVFrame* frame = run.first_frame > 0 ? seek(run.first) : nullptr;
  if (frame == nullptr) {
    if (run.first_frame > 0) rewind();
    frame = next_from(run.first.pts);
  }
  for (int64_t previous_pts = INT64_MIN; frame != nullptr && frame->pts <= run.last_pts; frame = next()) {
    if (!run.is_whole_clip() && frame->pts <= previous_pts) {
      throw BadImage(ProblemKind::unsupported,
                     "its timestamps are not in the order of its frames; encode it again with ffmpeg");
    }
    previous_pts = frame->pts;
    take(*frame);
    if (frame->pts == run.last_pts) return;
  }
}

}  // namespace pixstat::video
