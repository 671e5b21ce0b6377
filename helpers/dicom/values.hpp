#pragma once

#include "helpers/dicom/layout.hpp"

namespace pixstat::dicom {

/// One of a palette's three tables, or a modality's.
struct LookupTable {
  /// The stored value of the first entry. Values outside the table take its nearest entry.
  int64_t first = 0;
  std::vector<uint16_t> entries;
};

/// What a file's stored samples stand for: a palette's colours, or a modality's units.
class Values {
 public:
  /// With `stored`, gray samples stay as they are.
  Values(const Tags& tags, const FrameLayout& layout, bool stored);

  const ImageInfo& info() const { return info_; }
  /// Frame `z` as `info` describes it: either `samples` or the bytes of `mapped`.
  Bytes of(Bytes samples, size_t z, Buffer& mapped) const;

 private:
  void read_palette(const Tags& tags, const FrameLayout& layout);
  void read_modality(const Tags& tags, const FrameLayout& layout);
  void read_padding(const Tags& tags, const FrameLayout& layout);

  SampleType stored_type_;
  ImageInfo info_;
  /// One for each channel, or none.
  std::vector<LookupTable> tables_;
  /// One for each frame if they differ, and otherwise none.
  std::vector<Rescale> rescales_;
};

}  // namespace pixstat::dicom
