#pragma once

#include "core/image/pixels.hpp"
#include "core/storage/byte_source.hpp"

/// Each decoder hands the file's first image to the sink, or throws BadImage, perhaps after some of its pixels.
/// All are safe to call from several threads.
namespace pixstat {

void decode_jpeg(const ByteSource& file, PixelSink& sink);
void decode_png(const ByteSource& file, PixelSink& sink);
void decode_tiff(const ByteSource& file, PixelSink& sink);
void decode_webp(const ByteSource& file, PixelSink& sink);
void decode_gif(const ByteSource& file, PixelSink& sink);
void decode_avif(const ByteSource& file, PixelSink& sink);
void decode_bmp(const ByteSource& file, PixelSink& sink);
void decode_pnm(const ByteSource& file, PixelSink& sink);
void decode_pfm(const ByteSource& file, PixelSink& sink);
void decode_jpeg2000(const ByteSource& file, PixelSink& sink);
void decode_exr(const ByteSource& file, PixelSink& sink);
void decode_hdr(const ByteSource& file, PixelSink& sink);

/// The rotation or mirroring that the file specifies. These do not throw BadImage.
Orientation jpeg_orientation(const ByteSource& file);
Orientation png_orientation(const ByteSource& file);
Orientation tiff_orientation(const ByteSource& file);
Orientation webp_orientation(const ByteSource& file);
Orientation avif_orientation(const ByteSource& file);

/// These two signatures are so short that text may begin with them, so more of the header is checked.
bool is_bmp(Bytes head);
bool is_pnm(Bytes head);

/// `ImageInfo::white` for samples of which the file declares `bits` bits.
inline uint16_t white_of(SampleType type, unsigned bits) {
  return type == SampleType::uint16 && bits < 16 ? static_cast<uint16_t>((1U << bits) - 1) : 0;
}

}  // namespace pixstat
