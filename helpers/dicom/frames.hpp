#pragma once

#include "helpers/dicom/layout.hpp"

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
  /// For pixel data that is native or RLE, and so has every bit of its words.
  void read_words(size_t z);
  unsigned find_low_bits();

  const DicomFile& file_;
  FrameLayout layout_;
  PixelSink& sink_;
  /// For each compressed frame.
  std::vector<std::vector<Fragment>> fragments_;
  /// The unused bits below the stored ones. They are the same in every frame, and known once one has been read.
  std::optional<unsigned> low_bits_;
  Buffer stored_;
  Buffer samples_;
};

}  // namespace pixstat::dicom
