// Shares the parts of a clip out among the scan's workers. helpers/video plans and decodes them.
#include <oneapi/tbb/task_arena.h>

#include <atomic>

#include "core/base/packing.hpp"
#include "core/conventions/clips.hpp"
#include "core/formats/helper/helper.hpp"
#include "core/formats/registry.hpp"
#include "core/formats/video/containers.hpp"
#include "core/formats/video/zero_fill.hpp"

namespace pixstat::video {
namespace {

constexpr HelperProgram video_helper{"pixstat-video", "FFmpeg"};

/// A helper reads it piece by piece, even if it is in memory. So it is not copied for each part, and a helper that
/// works without giving pixels is heard from, and can be cancelled.
class ClipSource final : public ByteSource {
 public:
  ClipSource(const ByteSource& file, PixelSink& sink) : file_(file), sink_(sink) {}

  uint64_t size() const override { return file_.size(); }
  size_t read_at(uint64_t offset, MutableBytes into) const override {
    sink_.poll();
    return file_.read_at(offset, into);
  }

 private:
  const ByteSource& file_;
  PixelSink& sink_;
};

/// Takes one part's frames from a helper, which sends them as a clip of their own.
class FrameSink final : public PixelSink {
 public:
  FrameSink(PixelSink& part, const ImageInfo& clip, std::atomic<bool>& is_scaled)
      : part_(part), clip_(clip), is_scaled_(is_scaled) {}

  void begin(const ImageInfo& info) override {
    if (info.width != clip_.width || info.height != clip_.height || info.pixel_bytes() != clip_.pixel_bytes())
      throw BadImage(ProblemKind::unreadable, "its helper process sent frames of another size");
  }
  void reserve(uint64_t /*bytes*/) override {}
  void consume(const PixelBlock& block) override { part_.consume(block); }
  bool takes_planes() const override { return false; }
  void in_parts(size_t /*count*/, const std::function<void(size_t, PixelSink&)>& /*decode_part*/) override {}
  void note(Note /*note*/) override { is_scaled_ = true; }
  void poll() override { part_.poll(); }

 private:
  PixelSink& part_;
  const ImageInfo& clip_;
  std::atomic<bool>& is_scaled_;
};

/// Counts the clips that are being decoded, to tell how many cores are left for one that has too few parts.
class OpenClip {
 public:
  OpenClip() { ++count(); }
  OpenClip(const OpenClip&) = delete;
  OpenClip& operator=(const OpenClip&) = delete;
  ~OpenClip() { --count(); }

  static int threads_for(const ClipPlan& plan) {
    constexpr size_t max_threads = 16;  // FFmpeg's own limit, since each thread holds frames.
    const auto cores = static_cast<size_t>(tbb::this_task_arena::max_concurrency());
    const size_t share = std::clamp<size_t>(cores / count() / plan.parts.size(), 1, max_threads);
    return plan.has_long_parts ? static_cast<int>(share) : 1;
  }

 private:
  static std::atomic<size_t>& count() {
    static std::atomic<size_t> clips = 0;
    return clips;
  }
};

Container container_in(const ByteSource& file) {
  std::array<uint8_t, sniff_bytes> head{};
  return container_of(Bytes(head).first(file.read_at(0, head))).value_or(Container::mp4);
}

template <class Answer>
Answer ask(Question question, const ByteSource& file) try {
  const std::string text = ask_helper(video_helper, packed(question), file);
  std::string_view rest = text;
  return unpacked<Answer>(rest);
} catch (const std::length_error&) {
  throw BadImage(ProblemKind::unreadable, "its helper process sent an invalid answer");
}

Orientation clip_orientation(const ByteSource& file) try {
  return {std::clamp(ask<unsigned>({Question::About::orientation, container_in(file)}, file), 1U, 8U)};
} catch (const BadImage&) {
  return {};  // Decoding will say what is wrong.
}

void decode_clip(const ImageFile& file, PixelSink& sink) {
  if (is_image_name(file.name()) && !is_clip_name(file.name()))
    throw BadImage(ProblemKind::not_an_image, "it is a video, but has the name of an image");
  const Container container = container_in(file);
  if (ends_early(file, container)) throw BadImage(ProblemKind::truncated, "the file is shorter than it states");
  if (has_zeros_for_structure(ClipSource(file, sink), container)) throw zero_filled();

  const OpenClip open;
  const auto plan = ask<ClipPlan>({Question::About::plan, container, file.options().frames}, ClipSource(file, sink));
  const ImageInfo info{.width = plan.width, .height = plan.height, .model = ColorModel::rgb, .samples = 3, .depth = 0};
  sink.begin(info);

  std::atomic<bool> is_scaled = false;
  std::atomic<size_t> first_failed = SIZE_MAX;
  sink.in_parts(plan.parts.size(), [&](size_t index, PixelSink& part) {
    if (index > first_failed) return;  // Only the first error is reported.
    const PartRequest request{container,  plan.width,        plan.height,
                              plan.picks, plan.parts[index], OpenClip::threads_for(plan)};
    FrameSink frames(part, info, is_scaled);
    try {
      decode_in_helper(video_helper, packed(request), ClipSource(file, part), frames);
    } catch (...) {
      first_failed = index;
      throw;
    }
  });
  if (is_scaled) sink.note(Note::frames_scaled);
  if (plan.has_more_streams) sink.note(Note::more_streams);
}

bool is_other_video(Bytes head, std::string_view /*name*/) {
  using namespace std::string_view_literals;
  const bool is_transport_stream = has_at(head, 0, "G@") && has_at(head, 188, "G") && has_at(head, 376, "G");
  return is_transport_stream || has_signature(head, {"FLV\1", "\x30\x26\xB2\x75\x8E\x66\xCF\x11", "\0\0\1\xBA"sv});
}

}  // namespace
}  // namespace pixstat::video

namespace pixstat::inline formats {

extern const Format video_format{
    .name = "video",
    .extensions = video_extensions,
    .matches = [](Bytes head, std::string_view) { return video::container_of(head).has_value(); },
    .decode = video::decode_clip,
    .orientation = video::clip_orientation,
    .always_turns = true,
    .seeks = true,
    .is_video = true,
    .reader_id = [] { return helper_id(video::video_helper, {PIXSTAT_AVCODEC_LIBRARY}); }};

extern const Format other_video_format{.name = "this video container",
                                       .extensions = unsupported_video_extensions,
                                       .matches = video::is_other_video,
                                       .is_video = true,
                                       .hint = "copy its frames into another with ffmpeg -i FILE -c copy FILE.mkv"};

}  // namespace pixstat::inline formats
