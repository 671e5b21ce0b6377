#include "helpers/dicom/codecs.hpp"

#include <gdcmJPEG2000Codec.h>
#include <gdcmJPEGCodec.h>
#include <gdcmJPEGLSCodec.h>
#include <gdcmSequenceOfFragments.h>
#include <gdcmTransferSyntax.h>

#include <cstdio>
#include <sstream>

namespace pixstat::dicom {
namespace {

using Photometric = gdcm::PhotometricInterpretation;

BadImage damaged_frame() {
  return damaged("its compressed pixel data is damaged");
}

/// Collects what is written to stderr. GDCM's libjpeg says only there that it has filled a damaged part with gray.
class CapturedStderr {
 public:
  CapturedStderr() {
    std::FILE* const capture = ::fmemopen(text_.data(), text_.size() - 1, "w");
    if (capture == nullptr) throw std::bad_alloc();
    original_ = std::exchange(stderr, capture);
  }
  CapturedStderr(const CapturedStderr&) = delete;
  CapturedStderr& operator=(const CapturedStderr&) = delete;
  ~CapturedStderr() { std::fclose(std::exchange(stderr, original_)); }

  bool contains(std::string_view words) const {
    std::fflush(stderr);
    return std::string_view(text_.data()).find(words) != std::string_view::npos;
  }

 private:
  std::array<char, 1024> text_{};
  std::FILE* original_;
};

std::unique_ptr<gdcm::ImageCodec> codec_for(Encoding encoding, const FrameLayout& layout, unsigned bits) {
  std::unique_ptr<gdcm::ImageCodec> codec;
  if (encoding == Encoding::jpeg) {
    codec = std::make_unique<gdcm::JPEGCodec>();
  } else if (encoding == Encoding::jpeg_ls) {
    codec = std::make_unique<gdcm::JPEGLSCodec>();
  } else {
    auto jpeg2000 = std::make_unique<gdcm::JPEG2000Codec>();
    jpeg2000->SetNumberOfThreadsForDecompression(0);
    codec = std::move(jpeg2000);
  }
  const auto size = static_cast<uint16_t>(bits);
  codec->SetNumberOfDimensions(2);
  codec->SetDimensions({static_cast<unsigned>(layout.width), static_cast<unsigned>(layout.height), 1});
  // With RGB, GDCM leaves a JPEG's components as they are stored.
  codec->SetPhotometricInterpretation(layout.samples == 1 ? Photometric::MONOCHROME2 : Photometric::RGB);
  // This comes last, since it hands the other settings on to the JPEG decoder.
  codec->SetPixelFormat(gdcm::PixelFormat(static_cast<uint16_t>(layout.samples), size, size, size - 1));
  return codec;
}

/// What a frame's own header says. The codecs trust the size that they are given, so it is checked first.
struct FrameHeader {
  unsigned precision;
  bool is_lossy;
  bool says_rgb;
};

FrameHeader read_frame_header(Encoding encoding, Bytes frame, const FrameLayout& layout) {
  const auto codec = codec_for(encoding, layout, layout.bits_allocated <= 8 ? 8 : 16);
  std::istringstream stream{std::string(as_text(frame))};
  gdcm::TransferSyntax syntax;
  if (!codec->GetHeaderInfo(stream, syntax)) throw damaged_frame();
  const gdcm::PixelFormat& format = codec->GetPixelFormat();
  if (codec->GetDimensions()[0] != layout.width || codec->GetDimensions()[1] != layout.height ||
      format.GetSamplesPerPixel() != layout.samples || format.GetBitsStored() > 8 * bytes_of(layout.type)) {
    throw damaged("a compressed frame differs from the header in its size or its samples");
  }
  return {format.GetBitsStored(), codec->IsLossy(), codec->GetPhotometricInterpretation() == Photometric::RGB};
}

gdcm::DataElement as_element(Bytes frame) {
  gdcm::Fragment fragment;
  fragment.SetByteValue(as_text(frame).data(), static_cast<uint32_t>(frame.size()));
  const gdcm::SmartPointer<gdcm::SequenceOfFragments> fragments = new gdcm::SequenceOfFragments;
  fragments->AddFragment(fragment);
  gdcm::DataElement element;
  element.SetValue(*fragments);
  return element;
}

/// A codec gives samples no wider than the frame's precision needs.
void widen(Bytes decoded, size_t from_bytes, const FrameLayout& layout, Buffer& samples) {
  const size_t count = layout.pixels() * layout.samples;
  const size_t to_bytes = bytes_of(layout.type);
  if (decoded.size() < count * from_bytes) throw damaged_frame();
  samples.resize(count * to_bytes);
  if (from_bytes == to_bytes) {
    std::copy_n(decoded.data(), samples.size(), samples.data());
    return;
  }
  std::ranges::fill(samples.writable(), 0);
  for (size_t i = 0; i < count; ++i) std::copy_n(&decoded[i * from_bytes], from_bytes, samples.data() + i * to_bytes);
}

/// Writes `count` bytes of PackBits to every `step`th byte.
void expand_segment(Bytes segment, size_t count, uint8_t* into, size_t step) {
  for (size_t at = 0, done = 0; done < count;) {
    if (at >= segment.size()) throw damaged_frame();
    const size_t code = segment[at++];
    if (code == 128) continue;
    const bool is_literal = code < 128;
    const size_t run = is_literal ? code + 1 : 257 - code;
    const size_t used = is_literal ? run : 1;
    // Some writers pad an odd count before they compress.
    if (used > segment.size() - at || done + run > count + count % 2) throw damaged_frame();
    for (size_t i = 0; i < run && done < count; ++i) into[done++ * step] = segment[is_literal ? at + i : at];
    at += used;
  }
}

}  // namespace

Decompressed decompress(Encoding encoding, Bytes frame, const FrameLayout& layout, Buffer& samples,
                        PixelSink& sink) try {
  const FrameHeader header = read_frame_header(encoding, frame, layout);
  const unsigned bits = std::bit_ceil(std::max(header.precision, 8U));
  const auto codec = codec_for(encoding, layout, bits);

  const CapturedStderr complaints;
  gdcm::DataElement decoded;
  if (!codec->Decode(as_element(frame), decoded) || decoded.GetByteValue() == nullptr) throw damaged_frame();
  if (complaints.contains("extraneous bytes before marker 0xd9")) {
    sink.note(Note::stray_jpeg_data);
  } else if (complaints.contains("Corrupt") || complaints.contains("Premature")) {
    throw damaged_frame();
  }
  widen(as_bytes({decoded.GetByteValue()->GetPointer(), decoded.GetByteValue()->GetLength()}), bits / 8, layout,
        samples);

  // Lossy coding may overshoot BitsStored, and for JPEG 2000 the standard puts the frame's precision first.
  const bool keeps_all_bits = header.is_lossy || encoding == Encoding::jpeg2000;
  Decompressed result{keeps_all_bits ? header.precision : std::min(header.precision, layout.bits_stored),
                      layout.color == Color::ybr || layout.color == Color::ybr_422};
  // As in pydicom, a JPEG's own markers count for more than the header.
  if (encoding == Encoding::jpeg && header.is_lossy && layout.samples == 3) {
    result.is_ybr = !header.says_rgb && (result.is_ybr || has_at(frame, 6, "JFIF"));
  }
  return result;
} catch (const gdcm::Exception&) {
  throw damaged_frame();
}

// GDCM's RLE codec lets a short segment run on into the next one.
void expand_rle(Bytes frame, const FrameLayout& layout, Buffer& samples) {
  constexpr size_t table_bytes = 64;
  const size_t sample_bytes = bytes_of(layout.type);
  const size_t segments = layout.samples * sample_bytes;
  const auto table = [&](size_t index) -> size_t { return load_little_endian<uint32_t>(&frame[4 * index]); };
  if (layout.bits_allocated == 1) throw not_supported("single bits in RLE");
  if (frame.size() < table_bytes || table(0) != segments || layout.frame_bytes() / 64 > frame.size())
    throw damaged_frame();
  samples.resize(layout.frame_bytes());
  for (size_t segment = 0; segment < segments; ++segment) {
    const size_t begin = table(segment + 1);
    const size_t end = segment + 1 < segments ? table(segment + 2) : frame.size();
    if (begin < table_bytes || begin > end || end > frame.size()) throw damaged_frame();
    // A sample's most significant byte comes first.
    expand_segment(frame.subspan(begin, end - begin), layout.pixels(), samples.data() + (segment ^ (sample_bytes - 1)),
                   segments);
  }
}

}  // namespace pixstat::dicom
