#pragma once

#include "core/formats/video/plan.hpp"
#include "core/fs/byte_source.hpp"
#include "core/image/raster.hpp"
#include "helpers/video/ffmpeg.hpp"

namespace pixstat::video {

/// The packets of a file's first video stream. FFmpeg gets these bytes and one demuxer, and can open nothing else.
/// Every call may throw BadImage.
class Demuxer {
 public:
  /// Throws NoImage for a file of sound, with or without cover art.
  Demuxer(const ByteSource& file, Container container);
  Demuxer(const Demuxer&) = delete;
  Demuxer& operator=(const Demuxer&) = delete;
  ~Demuxer() = default;

  /// Null at the end. Valid until the next call.
  const AVPacket* next();
  void rewind();
  /// Makes this keyframe the next packet.
  void seek(PacketTime keyframe);

  const ByteSource& file() const { return file_; }
  AVStream& stream() const { return *stream_; }
  bool has_more_streams() const { return has_more_streams_; }
  Orientation orientation() const;

 private:
  static void free_io(AVIOContext* io);
  static int read_bytes(void* self, uint8_t* into, int size);
  static int64_t seek_bytes(void* self, int64_t offset, int whence);
  void choose_stream();
  bool skip_to(int64_t pts);

  const ByteSource& file_;
  Container container_;
  uint64_t position_ = 0;
  Handle<AVIOContext, free_io> io_;
  Owned<AVFormatContext, avformat_close_input> format_;
  AVStream* stream_ = nullptr;
  bool has_more_streams_ = false;
  Owned<AVPacket, av_packet_free> packet_{allocated(av_packet_alloc())};
  bool is_packet_unread_ = false;
};

}  // namespace pixstat::video
