// The helper program pixstat-jxl.
#include <jxl/decode.h>
#include <jxl/encode.h>

#include <vector>

#include "core/base/error.hpp"
#include "core/base/handle.hpp"
#include "core/formats/format.hpp"
#include "helpers/serve/serve.hpp"

namespace pixstat::inline formats {
extern const Format jpeg_format;
}

namespace pixstat {

namespace {

BadImage damaged() {
  return {ProblemKind::corrupt, "its JPEG XL data is damaged"};
}

void check(JxlDecoderStatus status) {
  if (status != JXL_DEC_SUCCESS) throw damaged();
}

/// One pass over a file, up to its first frame.
class Decoder {
 public:
  Decoder(Bytes file, int events) : decoder_(allocated(JxlDecoderCreate(nullptr))) {
    check(JxlDecoderSubscribeEvents(get(), events));
    check(JxlDecoderSetKeepOrientation(get(), JXL_TRUE));
    check(JxlDecoderSetInput(get(), file.data(), file.size()));
  }

  JxlDecoder* get() const { return decoder_.get(); }
  JxlDecoderStatus next() const { return JxlDecoderProcessInput(get()); }

  void await(JxlDecoderStatus event) const {
    const JxlDecoderStatus status = next();
    if (status == JXL_DEC_NEED_MORE_INPUT)
      throw BadImage(ProblemKind::truncated, "the file ends inside its pixel data");
    if (status != event) throw damaged();
  }

 private:
  Handle<JxlDecoder, JxlDecoderDestroy> decoder_;
};

/// The JPEG that was recompressed into this file, if it can be restored. It cannot once its metadata has been edited.
std::optional<Buffer> original_jpeg(Bytes file) {
  const Decoder decoder(file, JXL_DEC_JPEG_RECONSTRUCTION | JXL_DEC_FULL_IMAGE);
  if (decoder.next() != JXL_DEC_JPEG_RECONSTRUCTION) return std::nullopt;
  Buffer jpeg;
  JxlDecoderStatus status = JXL_DEC_JPEG_NEED_MORE_OUTPUT;
  for (size_t capacity = 2 * file.size(); status == JXL_DEC_JPEG_NEED_MORE_OUTPUT; capacity *= 2) {
    const size_t filled = jpeg.size();
    jpeg.resize(capacity);
    check(JxlDecoderSetJPEGBuffer(decoder.get(), jpeg.data() + filled, jpeg.size() - filled));
    status = decoder.next();
    jpeg.resize(jpeg.size() - JxlDecoderReleaseJPEGBuffer(decoder.get()));
  }
  return status == JXL_DEC_FULL_IMAGE ? std::optional(std::move(jpeg)) : std::nullopt;
}

/// The extra channels that count after the colours. Depth maps, selections and their kin do not.
struct ExtraChannels {
  std::vector<uint32_t> bands;
  std::optional<uint32_t> alpha;
};

ExtraChannels extra_channels_of(const Decoder& decoder, const JxlBasicInfo& header) {
  ExtraChannels extra;
  for (uint32_t index = 0; index < header.num_extra_channels; ++index) {
    JxlExtraChannelInfo channel{};
    check(JxlDecoderGetExtraChannelInfo(decoder.get(), index, &channel));
    if (channel.type == JXL_CHANNEL_BLACK)
      throw BadImage(ProblemKind::unsupported, "a JPEG XL in CMYK is not supported; convert it to RGB");
    if (channel.type == JXL_CHANNEL_ALPHA && !extra.alpha) extra.alpha = index;
    if (channel.type != JXL_CHANNEL_OPTIONAL) continue;
    if (channel.bits_per_sample != header.bits_per_sample)
      throw BadImage(ProblemKind::unsupported, "its bands differ in depth; save them as TIFF");
    extra.bands.push_back(index);
  }
  return extra;
}

ImageInfo info_of(const JxlBasicInfo& header, const ExtraChannels& extra) {
  const bool is_float = header.exponent_bits_per_sample > 0;
  if (!is_float && header.bits_per_sample > 16)
    throw BadImage(ProblemKind::unsupported, "a JPEG XL with integers of more than 16 bits is not supported");
  ImageInfo info{.width = header.xsize,
                 .height = header.ysize,
                 .model = header.num_color_channels == 1 ? ColorModel::gray : ColorModel::rgb,
                 .type = header.bits_per_sample > 8 ? SampleType::uint16 : SampleType::uint8,
                 .samples = header.num_color_channels + extra.bands.size() + (extra.alpha ? 1 : 0),
                 .alpha = extra.alpha.has_value(),
                 .premultiplied = header.alpha_premultiplied != 0};
  if (is_float) info.type = SampleType::float32;
  if (!extra.bands.empty()) info.model = ColorModel::bands;
  info.white = white_of(info.type, header.bits_per_sample);
  return info;
}

/// libjxl 0.7 cannot take a lossy image back to its ICC profile, and would give linear light, which is far darker.
void prefer_srgb_to_linear(const Decoder& decoder, const JxlBasicInfo& header) {
  if (header.uses_original_profile != 0 || header.exponent_bits_per_sample > 0) return;
#if JPEGXL_MAJOR_VERSION > 0 || JPEGXL_MINOR_VERSION >= 9
  const auto status = JxlDecoderGetColorAsEncodedProfile(decoder.get(), JXL_COLOR_PROFILE_TARGET_ORIGINAL, nullptr);
#else
  const auto status =
      JxlDecoderGetColorAsEncodedProfile(decoder.get(), nullptr, JXL_COLOR_PROFILE_TARGET_ORIGINAL, nullptr);
#endif
  if (status == JXL_DEC_SUCCESS) return;
  JxlColorEncoding srgb{};
  JxlColorEncodingSetToSRGB(&srgb, header.num_color_channels == 1 ? JXL_TRUE : JXL_FALSE);
  check(JxlDecoderSetPreferredColorProfile(decoder.get(), &srgb));
}

/// Each of `parts` has some samples of every pixel.
Buffer interleaved(const std::vector<Buffer>& parts, const ImageInfo& info) {
  const size_t count = info.width * info.height;
  Buffer pixels(count * info.pixel_bytes());
  size_t offset = 0;
  for (const Buffer& part : parts) {
    const size_t size = part.size() / count;
    for (size_t i = 0; i < count; ++i)
      std::copy_n(&part.bytes()[i * size], size, pixels.data() + i * info.pixel_bytes() + offset);
    offset += size;
  }
  return pixels;
}

Buffer first_frame(const Decoder& decoder, const ImageInfo& info, const ExtraChannels& extra) {
  // libjxl interleaves only colours and alpha.
  std::vector<uint32_t> apart = extra.bands;
  if (!apart.empty() && extra.alpha) apart.push_back(*extra.alpha);
  const JxlDataType deep_type = info.type == SampleType::uint16 ? JXL_TYPE_UINT16 : JXL_TYPE_FLOAT;
  const JxlPixelFormat format{static_cast<uint32_t>(info.samples - apart.size()),
                              info.type == SampleType::uint8 ? JXL_TYPE_UINT8 : deep_type, JXL_NATIVE_ENDIAN, 0};
  const size_t plane_bytes = info.width * info.height * bytes_of(info.type);

  decoder.await(JXL_DEC_NEED_IMAGE_OUT_BUFFER);
  std::vector<Buffer> parts;
  parts.emplace_back(plane_bytes * format.num_channels);
  check(JxlDecoderSetImageOutBuffer(decoder.get(), &format, parts[0].data(), parts[0].size()));
  for (const uint32_t index : apart) {
    uint8_t* const plane = parts.emplace_back(plane_bytes).data();
    check(JxlDecoderSetExtraChannelBuffer(decoder.get(), &format, plane, plane_bytes, index));
  }
  decoder.await(JXL_DEC_FULL_IMAGE);
  return apart.empty() ? std::move(parts[0]) : interleaved(parts, info);
}

/// libjxl stretches samples of 9 to 15 bits to 16.
void restore_depth(Buffer& pixels, uint32_t white) {
  for (uint16_t& sample : std::span(reinterpret_cast<uint16_t*>(pixels.data()), pixels.size() / 2))
    sample = static_cast<uint16_t>((sample * white + 32767) / 65535);
}

void decode(const std::string& /*request*/, const ByteSource& source, PixelSink& sink) {
  const Decoder decoder(source.bytes(), JXL_DEC_BASIC_INFO | JXL_DEC_COLOR_ENCODING | JXL_DEC_FULL_IMAGE);
  decoder.await(JXL_DEC_BASIC_INFO);
  JxlBasicInfo header{};
  check(JxlDecoderGetBasicInfo(decoder.get(), &header));
  const ExtraChannels extra = extra_channels_of(decoder, header);
  const ImageInfo info = info_of(header, extra);
  check_limits(info);
  // The pixels, and libjxl's own planes of 32 bits.
  const uint64_t planes = header.num_color_channels + header.num_extra_channels;
  sink.reserve(info.width * info.height * (info.pixel_bytes() + 4 * planes));

  // libjxl's own pixels for a recompressed JPEG differ by several levels from those of the original.
  if (const auto jpeg = header.have_container != 0 ? original_jpeg(source.bytes()) : std::nullopt)
    return jpeg_format.decode(ImageFile(MemorySource(jpeg->bytes())), sink);

  sink.begin(info);
  decoder.await(JXL_DEC_COLOR_ENCODING);
  prefer_srgb_to_linear(decoder, header);
  Buffer pixels = first_frame(decoder, info, extra);
  if (info.white != 0) restore_depth(pixels, info.white);
  consume_whole(sink, info, pixels.data());
}

}  // namespace
}  // namespace pixstat

int main() {
  pixstat::serve(pixstat::decode);
}
