#pragma once

#include <vector>

#include "core/base/error.hpp"
#include "core/fs/byte_source.hpp"
#include "core/image/pixels.hpp"

namespace gdcm {
class DataSet;
}

namespace pixstat::dicom {

/// The elements of a header, or of a sequence's item. A tag is written as 0xGGGG'EEEE. An empty element counts as
/// absent.
class Tags {
 public:
  explicit Tags(std::shared_ptr<const gdcm::DataSet> elements) : elements_(std::move(elements)) {}

  /// In the machine's byte order.
  Bytes bytes(uint32_t tag) const;
  /// Without padding.
  std::string_view text(uint32_t tag) const;
  std::optional<uint16_t> word(uint32_t tag, size_t index = 0) const;
  /// The first number of a text. Throws BadImage, with the element's `name`, unless that is finite.
  std::optional<double> number(uint32_t tag, const char* name) const;
  std::vector<Tags> items(uint32_t tag) const;

 private:
  std::shared_ptr<const gdcm::DataSet> elements_;
};

enum class Encoding : uint8_t { native, rle, jpeg, jpeg_ls, jpeg2000 };

/// A file's header, and where its pixel data lies.
struct DicomFile {
  Tags tags;
  SharedBytes source;
  uint64_t offset = 0;
  /// Only native data has a length.
  uint64_t length = 0;
  Encoding encoding = Encoding::native;
  bool is_float = false;
  bool is_big_endian = false;
  /// The data is typed as 16-bit words, so in a big-endian file even bytes are swapped in pairs.
  bool is_words = false;
};

/// Throws BadImage or NoImage. `source` must outlive the result.
DicomFile open_file(const ByteSource& source, PixelSink& sink);

/// Turns off GDCM's log, which quotes tags.
void silence_gdcm();

inline BadImage damaged(const std::string& reason) {
  return {ProblemKind::corrupt, reason};
}

inline BadImage cut_in(const std::string& part) {
  return {ProblemKind::truncated, "the file ends inside its " + part};
}

inline BadImage not_supported(const std::string& what) {
  return {ProblemKind::unsupported, "a DICOM file with " + what + " is not supported; save its pixels as .npy or TIFF"};
}

}  // namespace pixstat::dicom
