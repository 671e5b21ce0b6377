#pragma once

#include "core/formats/volumes/dicom_helper/layout.hpp"

namespace pixstat::dicom {

/// Reads a file's frames one at a time.
class Frames {
 public:
  /// Checks that the file holds as many frames as its header says. The file and the sink must outlive this.
  Frames(const DicomFile& file, const FrameLayout& layout, PixelSink& sink);

  /// Interleaved samples of the layout's type, without their unused bits, and with RGB for YBR. Valid until the next
  /// call.
  Bytes read(size_t z);

 private:
  struct Fragment {
    uint64_t offset;
    size_t size;
  };

  uint64_t bits_a_frame() const;
  void check_length();
  void list_fragments();
  void read_stored(uint64_t offset, size_t size, Buffer& into) const;
  void read_native(size_t z);
  Bytes join_fragments(size_t z);

  const DicomFile& file_;
  FrameLayout layout_;
  PixelSink& sink_;
  /// For each compressed frame.
  std::vector<std::vector<Fragment>> fragments_;
  Buffer stored_;
  Buffer samples_;
};

}  // namespace pixstat::dicom
