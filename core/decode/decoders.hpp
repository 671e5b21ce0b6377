#pragma once

#include "core/decode/encoded.hpp"
#include "core/image/pixels.hpp"

/// Each decoder hands the file's first image to the sink, or throws BadImage, perhaps after some of its pixels.
/// All are safe to call from several threads.
namespace pixstat {

void decode_jpeg(const Encoded& file, PixelSink& sink);
void decode_png(const Encoded& file, PixelSink& sink);
void decode_tiff(const Encoded& file, PixelSink& sink);
void decode_webp(const Encoded& file, PixelSink& sink);
void decode_gif(const Encoded& file, PixelSink& sink);
void decode_avif(const Encoded& file, PixelSink& sink);
void decode_bmp(const Encoded& file, PixelSink& sink);
void decode_pnm(const Encoded& file, PixelSink& sink);
void decode_pfm(const Encoded& file, PixelSink& sink);
void decode_jpeg2000(const Encoded& file, PixelSink& sink);
void decode_exr(const Encoded& file, PixelSink& sink);
void decode_hdr(const Encoded& file, PixelSink& sink);

/// How the file asks to be turned. These do not throw BadImage.
Orientation jpeg_orientation(const Encoded& file);
Orientation png_orientation(const Encoded& file);
Orientation tiff_orientation(const Encoded& file);
Orientation webp_orientation(const Encoded& file);
Orientation avif_orientation(const Encoded& file);

/// These two signatures are so short that text may begin with them, so more of the header has to fit.
bool is_bmp(Bytes head);
bool is_pnm(Bytes head);

}  // namespace pixstat
