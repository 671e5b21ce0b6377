// The helper program pixstat-avif. libavif loads 24 other libraries, which would slow down the start of every scan.
#include <avif/avif.h>

#include "core/base/error.hpp"
#include "core/base/handle.hpp"
#include "core/image/unpack.hpp"
#include "helpers/serve/serve.hpp"

namespace pixstat {
namespace {

void check(avifResult result, const avifDecoder& decoder) {
  if (result == AVIF_RESULT_OK) return;
  const std::string detail = decoder.diag.error[0] != '\0' ? decoder.diag.error : avifResultToString(result);
  if (result == AVIF_RESULT_TRUNCATED_DATA || detail.find("truncated") != std::string::npos) {
    throw BadImage(ProblemKind::truncated, "the file ends inside its pixel data");
  }
  if (detail.find("too large") != std::string::npos) throw BadImage(ProblemKind::too_large, detail);
  const bool unsupported = result == AVIF_RESULT_NOT_IMPLEMENTED || result == AVIF_RESULT_UNSUPPORTED_DEPTH ||
                           result == AVIF_RESULT_REFORMAT_FAILED;
  throw BadImage(unsupported ? ProblemKind::unsupported : ProblemKind::corrupt, detail);
}

Handle<avifDecoder, avifDecoderDestroy> parsed(const ByteSource& file) {
  Handle<avifDecoder, avifDecoderDestroy> decoder(allocated(avifDecoderCreate()));
  decoder->strictFlags = AVIF_STRICT_DISABLED;  // The strict checks refuse files whose pixels are intact.
  decoder->ignoreExif = AVIF_TRUE;
  decoder->ignoreXMP = AVIF_TRUE;
  check(avifDecoderSetIOMemory(decoder.get(), file.bytes().data(), file.bytes().size()), *decoder);
  check(avifDecoderParse(decoder.get()), *decoder);
  return decoder;
}

/// As an EXIF code.
std::string orientation(const std::string& /*request*/, const ByteSource& file) {
  const auto decoder = parsed(file);
  const avifImage& image = *decoder->image;
  // An image is rotated anticlockwise in steps of 90 degrees, and then mirrored: not at all, top to bottom, or left to
  // right.
  constexpr std::array<std::array<unsigned, 3>, 4> codes{{{1, 4, 2}, {8, 5, 7}, {3, 2, 4}, {6, 7, 5}}};
  const size_t quarters = (image.transformFlags & AVIF_TRANSFORM_IROT) != 0 ? image.irot.angle % 4 : 0;
  const auto [axis] = image.imir;  // Its name differs between versions of libavif.
  const size_t mirror = (image.transformFlags & AVIF_TRANSFORM_IMIR) != 0 ? 1 + axis % 2 : 0;
  return std::to_string(codes.at(quarters).at(mirror));
}

void decode(const std::string& /*request*/, const ByteSource& file, PixelSink& sink) {
  const auto decoder = parsed(file);
  // The planes, and the pixels made of them.
  sink.reserve(uint64_t{decoder->image->width} * decoder->image->height * (decoder->image->depth > 8 ? 16 : 8));
  check(avifDecoderNextImage(decoder.get()), *decoder);

  const avifImage& image = *decoder->image;
  const bool alpha = image.alphaPlane != nullptr;
  ImageInfo info{.width = image.width,
                 .height = image.height,
                 .model = ColorModel::rgb,
                 .type = image.depth > 8 ? SampleType::uint16 : SampleType::uint8,
                 .samples = alpha ? 4U : 3U,
                 .alpha = alpha};
  info.white = white_of(info.type, image.depth);
  Buffer pixels(info.width * info.height * info.pixel_bytes());
  avifRGBImage rgb{};
  avifRGBImageSetDefaults(&rgb, &image);
  rgb.format = alpha ? AVIF_RGB_FORMAT_RGBA : AVIF_RGB_FORMAT_RGB;
  rgb.pixels = pixels.data();
  rgb.rowBytes = static_cast<uint32_t>(info.width * info.pixel_bytes());
  check(avifImageYUVToRGB(&image, &rgb), *decoder);
  if (image.yuvFormat == AVIF_PIXEL_FORMAT_YUV400 && !alpha) {
    pick_samples(pixels.data(), info, {0});
    info.model = ColorModel::gray;
  }
  sink.begin(info);
  consume_whole(sink, info, pixels.data());
}

}  // namespace
}  // namespace pixstat

int main() {
  pixstat::serve(pixstat::decode, pixstat::orientation);
}
