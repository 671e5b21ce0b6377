#pragma once

#include "core/formats/arrays/numpy_header.hpp"
#include "core/formats/arrays/stream_part.hpp"

namespace pixstat::inline formats {

/// One variable of a MAT-file of level 5, as MATLAB 5 to 7.2 and SciPy write it. Calls throw BrokenContainer.
class MatVariable {
 public:
  /// Reads up to the samples of the variable at which `file` stands.
  MatVariable(Stream& file, bool big_endian);

  const std::string& name() const { return name_; }
  /// The type is the stored one, as in SciPy. It is empty for all but arrays of real numbers.
  const NumpyHeader& header() const { return header_; }
  /// Only where the header has a type.
  Stream& samples() { return samples_.value(); }
  /// Moves on to the next variable. If the samples were read, it verifies their checksum.
  void finish(bool was_read);

 private:
  struct Tag {
    uint32_t type;
    uint32_t size;
    /// Up to the next element.
    uint32_t padded_size;
  };

  uint32_t word_at(const uint8_t* bytes) const;
  Tag read_tag(Stream& stream) const;
  Buffer read_element(Stream& stream) const;
  void read_array_header(Stream& stream);

  bool big_endian_;
  Tag tag_;
  StreamPart stored_;
  std::unique_ptr<Stream> inflated_;
  std::optional<StreamPart> samples_;
  std::string name_;
  NumpyHeader header_{.fortran_order = true};
};

}  // namespace pixstat::inline formats
