#pragma once

#include "core/formats/format.hpp"

namespace pixstat {

/// Images of one shape that follow each other as bare samples.
struct ArrayLayout {
  uint64_t images = 0;
  /// Without its colour model, which follows from the number of samples.
  ImageInfo info;
  bool channels_first = false;
  bool big_endian = false;
  /// The array is one image, not a stack of one: its member has no name, and a cut costs only that image.
  bool single = false;
  /// The first axis varies fastest, so the whole array has to be in memory.
  bool fortran_order = false;
  /// A doubt about this reading.
  std::optional<Note> note;
};

/// Gray for one sample a pixel, RGB for three, and otherwise bands.
ColorModel array_color_model(uint64_t samples);

/// Gives the images that fill the rest of the stream, named by their index.
std::unique_ptr<Reader> open_array_stack(Stream& stream, ArrayLayout layout);

}  // namespace pixstat
