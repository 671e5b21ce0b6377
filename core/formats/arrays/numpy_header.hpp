#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/formats/arrays/array_stack.hpp"

namespace pixstat {

struct NumpyHeader {
  /// NumPy's code for the type, such as "<u2". Empty for records.
  std::string descr;
  bool fortran_order = false;
  std::vector<uint64_t> shape;

  /// Labels, names, boxes and embeddings have fewer axes.
  bool may_hold_images() const;
  /// "(5, 3, 32, 32)".
  std::string shape_text() const;
};

/// Reads up to the array's data. Throws BrokenContainer.
NumpyHeader read_numpy_header(Stream& stream);

/// Says which axis is which, or asks where the shape allows two readings.
std::variant<ArrayLayout, AmbiguousInput, Rejected> layout_of(const NumpyHeader& header, bool channels_first);

}  // namespace pixstat
