#pragma once

#include "core/formats/arrays/numpy_header.hpp"

// Python's pickles, parsed as data. Nothing that a pickle names is ever imported or called.
namespace pixstat::inline formats {

/// Where a string's bytes lie in the file.
struct PickledBytes {
  uint64_t offset = 0;
  uint64_t size = 0;
  /// Each byte is stored as the UTF-8 of its Latin-1 character, as Python 3 does under protocol 2.
  bool is_latin1 = false;
};

struct PickledArray {
  /// Empty if the array is the whole pickle.
  std::string key;
  NumpyHeader header;
  PickledBytes samples;
  /// For an array that is in neither C nor Fortran order: the place of each axis in the file, the slowest being 0.
  std::vector<size_t> axis_places;
};

struct Pickle {
  /// The array that it is, or those among the values of the dict that it is.
  std::vector<PickledArray> arrays;
  /// The dict has CIFAR's labels or fine_labels.
  bool has_labels = false;
  /// Arrays of several axes lie elsewhere, such as in a list.
  bool has_inner_arrays = false;
};

/// Reads a stream that can seek, without reading the arrays' samples. Throws BadImage for a construct that it refuses
/// and past a limit, and BrokenContainer for damage.
Pickle parse_pickle(Stream& stream);

}  // namespace pixstat::inline formats
