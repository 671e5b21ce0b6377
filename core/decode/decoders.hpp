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
/// JPEG 2000, OpenEXR, Radiance HDR and PFM, which OpenCV gives as they are stored.
void decode_with_opencv(const Encoded& file, PixelSink& sink);

/// These two signatures are so short that text may begin with them, so more of the header has to fit.
bool is_bmp(Bytes head);
bool is_pnm(Bytes head);

}  // namespace pixstat
