#include <webp/decode.h>
#include <webp/demux.h>

#include "core/base/error.hpp"
#include "core/base/handle.hpp"
#include "core/formats/format.hpp"
#include "core/formats/images/orientation.hpp"

namespace pixstat::inline formats {
namespace {

BadImage damaged() {
  return {ProblemKind::corrupt, "its WebP data is damaged"};
}

void decode_still(Bytes bytes, const ImageInfo& info, PixelSink& sink) {
  const size_t stride = info.width * info.samples;
  Buffer pixels(stride * info.height);
  const auto decode = info.alpha ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
  if (decode(bytes.data(), bytes.size(), pixels.data(), pixels.size(), static_cast<int>(stride)) == nullptr) {
    throw damaged();
  }
  consume_whole(sink, info, pixels.data());
}

/// The first frame as it lies on the canvas, which is transparent black around it.
void decode_first_frame(Bytes bytes, const ImageInfo& info, PixelSink& sink) {
  const WebPData data{bytes.data(), bytes.size()};
  const Handle<WebPAnimDecoder, WebPAnimDecoderDelete> decoder(WebPAnimDecoderNew(&data, nullptr));
  uint8_t* canvas = nullptr;
  int time_ms = 0;
  if (!decoder || WebPAnimDecoderGetNext(decoder.get(), &canvas, &time_ms) == 0) throw damaged();
  consume_whole(sink, info, canvas);
}

void decode_webp(const ImageFile& file, PixelSink& sink) {
  const Bytes bytes = file.bytes();
  if (uint64_t{load_little_endian<uint32_t>(&bytes[4])} + 8 > bytes.size()) {
    throw BadImage(ProblemKind::truncated, "the file is shorter than its header says");
  }
  WebPBitstreamFeatures features{};
  if (WebPGetFeatures(bytes.data(), bytes.size(), &features) != VP8_STATUS_OK) throw damaged();
  const bool alpha = features.has_alpha != 0 || features.has_animation != 0;
  const ImageInfo info{.width = static_cast<uint64_t>(features.width),
                       .height = static_cast<uint64_t>(features.height),
                       .model = ColorModel::rgb,
                       .samples = alpha ? 4U : 3U,
                       .alpha = alpha};
  sink.begin(info);
  sink.reserve(info.width * info.height * 8);  // The pixels, and libwebp's own copy.
  (features.has_animation != 0 ? decode_first_frame : decode_still)(bytes, info, sink);
}

}  // namespace

extern const Format webp_format{
    .name = "WebP",
    .extensions = ".webp",
    .matches = [](Bytes head,
                  std::string_view) { return has_signature(head, {"RIFF"}) && has_signature(head, {"WEBP"}, 8); },
    .decode = decode_webp,
    .orientation = webp_orientation};

}  // namespace pixstat::inline formats
