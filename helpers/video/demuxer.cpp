#include "helpers/video/demuxer.hpp"

#include <array>
#include <cstring>
#include <utility>

#include "core/formats/no_image.hpp"

namespace pixstat::video {
namespace {

/// In the order of Container.
constexpr std::array demuxer_names{"mov", "matroska", "avi"};
constexpr int io_buffer_bytes = 128 << 10;

int refuse_to_open(AVFormatContext* /*format*/, AVIOContext** /*io*/, const char* /*url*/, int /*flags*/,
                   AVDictionary** /*options*/) {
  return AVERROR(EPERM);
}

bool is_moving_picture(const AVStream& stream) {
  return stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
         (stream.disposition & (AV_DISPOSITION_ATTACHED_PIC | AV_DISPOSITION_TIMED_THUMBNAILS)) == 0;
}

}  // namespace

Demuxer::Demuxer(const ByteSource& file, Container container) : file_(file), container_(container) {
  rewind();
}

void Demuxer::free_io(AVIOContext* io) {
  av_free(io->buffer);
  avio_context_free(&io);
}

int Demuxer::read_bytes(void* self, uint8_t* into, int size) try {
  auto& demuxer = *static_cast<Demuxer*>(self);
  const size_t count = demuxer.file_.read_at(demuxer.position_, {into, static_cast<size_t>(size)});
  demuxer.position_ += count;
  return count > 0 ? static_cast<int>(count) : AVERROR_EOF;
} catch (const std::bad_alloc&) {
  return AVERROR(ENOMEM);
}

int64_t Demuxer::seek_bytes(void* self, int64_t offset, int whence) {
  auto& demuxer = *static_cast<Demuxer*>(self);
  if (whence == AVSEEK_SIZE) return static_cast<int64_t>(demuxer.file_.size());
  if (whence != SEEK_SET || offset < 0) return AVERROR(EINVAL);
  demuxer.position_ = static_cast<uint64_t>(offset);
  return offset;
}

/// Only a new context is sure to give the same packets again.
void Demuxer::rewind() {
  format_.reset();
  position_ = 0;
  is_packet_unread_ = false;
  auto* const buffer = static_cast<uint8_t*>(allocated(av_malloc(io_buffer_bytes)));
  io_.reset(allocated(avio_alloc_context(buffer, io_buffer_bytes, 0, this, read_bytes, nullptr, seek_bytes)));

  const char* const name = demuxer_names.at(static_cast<size_t>(container_));
  AVFormatContext* format = allocated(avformat_alloc_context());
  format->pb = io_.get();
  format->io_open = refuse_to_open;
  // These also bind any demuxer that this one starts.
  format->format_whitelist = av_strdup(name);
  format->protocol_whitelist = av_strdup("none");
  checked(avformat_open_input(&format, "", av_find_input_format(name), nullptr), "its header cannot be read");
  format_.reset(format);
  choose_stream();
}

void Demuxer::choose_stream() {
  const std::span streams(format_->streams, format_->nb_streams);
  if (streams.empty()) throw BadImage(ProblemKind::corrupt, "its header names no streams");
  stream_ = nullptr;
  for (AVStream* const stream : streams) {
    if (stream_ == nullptr && is_moving_picture(*stream)) {
      stream_ = stream;
      continue;
    }
    has_more_streams_ = has_more_streams_ || is_moving_picture(*stream);
    stream->discard = AVDISCARD_ALL;
  }
  if (stream_ == nullptr) throw NoImage("audio file");
  logged_damage().in_container = false;
}

const AVPacket* Demuxer::next() {
  if (std::exchange(is_packet_unread_, false)) return packet_.get();
  for (;;) {
    av_packet_unref(packet_.get());
    const int status = av_read_frame(format_.get(), packet_.get());
    if (logged_damage().in_container.exchange(false) || (packet_->flags & AV_PKT_FLAG_CORRUPT) != 0) {
      const bool is_cut = avio_feof(io_.get()) != 0;
      throw is_cut ? BadImage(ProblemKind::truncated, "the file ends inside a frame, or is damaged before its end")
                   : BadImage(ProblemKind::corrupt, "its container is damaged");
    }
    if (status == AVERROR_EOF) return nullptr;
    checked(status, "its container is damaged");
    if (packet_->stream_index == stream_->index) return packet_.get();
  }
}

bool Demuxer::skip_to(int64_t pts) {
  while (const AVPacket* const packet = next()) {
    if ((packet->flags & AV_PKT_FLAG_KEY) == 0 || packet->pts < pts) continue;
    is_packet_unread_ = true;
    return packet->pts == pts;
  }
  return false;
}

void Demuxer::seek(PacketTime keyframe) {
  is_packet_unread_ = false;
  const int status = av_seek_frame(format_.get(), stream_->index, keyframe.seek, AVSEEK_FLAG_BACKWARD);
  logged_damage().in_container = false;  // A damaged index costs only time.
  if (status >= 0 && skip_to(keyframe.pts)) return;
  rewind();
  if (!skip_to(keyframe.pts)) throw BadImage(ProblemKind::corrupt, "one of its keyframes cannot be found");
}

Orientation Demuxer::orientation() const {
  std::array<int32_t, 9> matrix{};
#if LIBAVCODEC_VERSION_MAJOR >= 61
  const AVPacketSideData* const found = av_packet_side_data_get(
      stream_->codecpar->coded_side_data, stream_->codecpar->nb_coded_side_data, AV_PKT_DATA_DISPLAYMATRIX);
  const auto [data, size, type] = found != nullptr ? *found : AVPacketSideData();
#else
  size_t size = 0;
  const uint8_t* const data = av_stream_get_side_data(stream_, AV_PKT_DATA_DISPLAYMATRIX, &size);
#endif
  if (size < sizeof matrix) return {};
  std::memcpy(matrix.data(), data, sizeof matrix);
  // A pixel at (x, y) is shown at (a x + c y, b x + d y).
  const auto [a, b, c, d] = std::array{matrix[0], matrix[1], matrix[3], matrix[4]};
  if (a == 0 && d == 0) return {b > 0 ? (c > 0 ? 5U : 6U) : (c > 0 ? 8U : 7U)};
  if (b == 0 && c == 0) return {a > 0 ? (d > 0 ? 1U : 4U) : (d > 0 ? 2U : 3U)};
  return {};
}

}  // namespace pixstat::video
