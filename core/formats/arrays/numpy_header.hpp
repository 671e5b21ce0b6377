#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/formats/arrays/strided_array.hpp"

namespace pixstat::inline formats {

struct NumpyHeader {
  /// NumPy's code for the type, such as "<u2". Empty for records.
  std::string descr;
  bool fortran_order = false;
  Shape shape;

  /// None for a type that is not a real number.
  std::optional<StoredType> stored_type() const;
  /// What is recorded of an array of such a type.
  Unread why_unread() const;
};

/// Reads up to the array's data. Throws BrokenContainer.
NumpyHeader read_numpy_header(Stream& stream);

}  // namespace pixstat::inline formats
