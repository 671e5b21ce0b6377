#pragma once

#include "helpers/dicom/file.hpp"

namespace pixstat::dicom {

enum class Color : uint8_t { monochrome1, monochrome2, palette, rgb, ybr, ybr_422 };

/// How the header says that the frames are stored.
struct FrameLayout {
  size_t width = 0;
  size_t height = 0;
  size_t frames = 1;
  size_t samples = 1;
  Color color = Color::monochrome2;
  /// uint8 for single bits.
  SampleType type = SampleType::uint8;
  unsigned bits_allocated = 8;
  unsigned bits_stored = 8;
  /// The unused bits below the stored ones, if HighBit is right.
  unsigned low_bits = 0;
  bool is_signed = false;
  bool is_planar = false;

  size_t pixels() const { return width * height; }
  size_t frame_bytes() const { return pixels() * samples * bytes_of(type); }
};

/// Throws BadImage.
FrameLayout layout_of(const DicomFile& file);

}  // namespace pixstat::dicom
