// pixstat-video: plans and decodes clips with FFmpeg's libraries.
#include "core/base/packing.hpp"
#include "helpers/serve/serve.hpp"
#include "helpers/video/planner.hpp"
#include "helpers/video/rgb_converter.hpp"

namespace pixstat::video {
namespace {

std::string answer_question(const std::string& request, const ByteSource& file) {
  std::string_view text = request;
  const auto question = unpacked<Question>(text);
  Demuxer demuxer(file, question.container);
  if (question.about == Question::About::orientation) return packed(demuxer.orientation().code);
  return packed(plan_clip(demuxer, question.wanted_frames));
}

void decode_part(const std::string& request, const ByteSource& file, PixelSink& sink) {
  std::string_view text = request;
  const auto part = unpacked<PartRequest>(text);
  sink.begin({.width = part.width, .height = part.height, .model = ColorModel::rgb, .samples = 3, .depth = 0});
  Demuxer demuxer(file, part.container);
  FrameReader reader(demuxer, part.threads);
  RgbConverter converter(part.width, part.height);
  size_t sent = 0;
  for (const FrameRun& run : part.runs) {
    uint64_t index = run.first_frame;
    reader.read_run(run, [&](const AVFrame& frame) {
      const uint64_t times = part.picks.times(index++);
      if (times == 0) return;
      PixelBlock block = converter.convert(frame);
      for (block.z = sent; block.z < sent + times; ++block.z) sink.consume(block);
      sent += times;
    });
    if (part.picks.wanted > 0 && !run.is_whole_clip() && index != run.first_frame + run.frames)
      throw BadImage(ProblemKind::corrupt, "some of its packets give no frame");
  }
  if (sent == 0) throw BadImage(ProblemKind::corrupt, "some of its packets give no frame");
  if (converter.has_scaled()) sink.note(Note::frames_scaled);
}

}  // namespace
}  // namespace pixstat::video

int main() {
  pixstat::video::listen_to_ffmpeg();
  pixstat::serve(pixstat::video::decode_part, pixstat::video::answer_question);
}
