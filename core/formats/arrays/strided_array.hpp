#pragma once

#include "core/formats/arrays/axes.hpp"
#include "core/fs/byte_source.hpp"

// Turns the samples of an array, in any order of axes, into PixelBlocks.
namespace pixstat::inline formats {

/// How one sample is stored.
struct StoredType {
  /// What it is counted as.
  SampleType type = SampleType::uint8;
  bool big_endian = false;
  /// A stored sample takes 64 bits, and its value must fit `type`, which is int32 or uint32.
  bool is_wide = false;
  bool is_boolean = false;

  size_t bytes() const { return is_wide ? sizeof(uint64_t) : bytes_of(type); }
  /// Turns stored samples into those of the machine. Throws BadImage for a wide value that does not fit.
  void convert(Buffer& samples) const;
};

struct StridedArray {
  ArrayAxes axes;
  StoredType stored;
  /// The bytes from one index to the next, for each axis.
  Shape strides;

  /// For samples without gaps. In Fortran order, the first axis varies fastest.
  static StridedArray dense(ArrayAxes axes, StoredType stored, bool fortran_order = false);

  /// What each of its units is.
  ImageInfo info() const;
  /// Where the `index`th unit ("N") or slice ("TZ") begins.
  uint64_t offset_of(std::string_view letters, uint64_t index) const;
  /// The bytes from a slice's first sample to the end of its last.
  uint64_t slice_span() const;
  /// The slice that begins at `first` as H x W x C samples of the machine, in place or else in `scratch`. `first` must
  /// be aligned for them. Throws BadImage for a wide value that does not fit.
  Bytes slice_at(const uint8_t* first, Buffer& scratch) const;
};

/// Gray for one sample a pixel, RGB for three, and otherwise bands.
ColorModel array_color_model(uint64_t samples);

/// The unit that begins at `offset` in `samples`. If those are not in memory, it reads a slice's span at a time. Its
/// fingerprint is that of its little-endian slices of H x W x C samples.
std::unique_ptr<Unit> strided_unit(std::shared_ptr<const StridedArray> array, SharedBytes samples, uint64_t offset = 0);

}  // namespace pixstat::inline formats
