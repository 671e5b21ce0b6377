#pragma once

#include "core/formats/arrays/strided_array.hpp"

namespace pixstat::inline formats {

enum class SampleEncoding : uint8_t { raw, gzip, zlib, bzip2, text };

/// Where and how a file holds a volume's samples.
struct SampleStorage {
  StoredType type;
  SampleEncoding encoding = SampleEncoding::raw;
  /// Where the encoded bytes begin in the file.
  uint64_t start = 0;
  /// How many decoded bytes come before the samples.
  uint64_t skip = 0;
  /// Instead of that, the samples are the last bytes.
  bool is_at_end = false;
};

inline bool is_gzip(Bytes head) {
  return has_at(head, 0, "\x1F\x8B\x08");
}

/// All that a gzipped file holds. Throws BadImage, also past `most` bytes.
Buffer gunzipped(const ByteSource& file, uint64_t most, PixelSink& sink);

BadImage samples_cut_short();

/// Turns `is_at_end` into a skip. Throws BadImage if the file is too small for samples of this many bytes.
SampleStorage locate_samples(const ByteSource& file, SampleStorage storage, uint64_t bytes, PixelSink& sink);

/// Reads the samples from front to back. Calls throw BadImage.
class SampleStream {
 public:
  /// The file and the sink, which is only polled, must outlive it.
  SampleStream(const ByteSource& file, const SampleStorage& storage, PixelSink& sink);

  /// `offset` must not lie before the end of the last read. Memory grows as the samples arrive.
  void read(uint64_t offset, uint64_t size, Buffer& into);
  /// Reads to the end, where the checksum is. Returns the number of all decoded bytes.
  uint64_t finish();

 private:
  /// Moves to this decoded byte, or to the end.
  void advance_to(uint64_t position);
  size_t read_some(MutableBytes into);
  Stream& stream() { return decoded_ ? *decoded_ : *encoded_; }

  PixelSink& sink_;
  uint64_t skip_;
  std::unique_ptr<Stream> encoded_;
  std::unique_ptr<Stream> decoded_;
};

}  // namespace pixstat::inline formats
