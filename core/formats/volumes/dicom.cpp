// Recognises DICOM by a file's first bytes. helpers/dicom decodes it.
#include "core/formats/volumes/dicom.hpp"

#include "core/formats/format.hpp"
#include "core/formats/helper/helper.hpp"
#include "core/formats/no_image.hpp"

namespace pixstat::inline formats {
namespace {

constexpr HelperProgram dicom_helper{"pixstat-dicom", "GDCM"};

/// The elements of groups 2 and 8 that a file begins with, as far as they are well formed.
struct DicomStart {
  bool has_marker = false;
  size_t elements = 0;
  /// The UID that says what the file is.
  std::string_view sop_class;
};

/// 0 if there is none.
size_t end_of_dicom_marker(Bytes head) {
  if (has_at(head, 128, "DICM")) return 132;
  return has_at(head, 0, "DICM") ? 4 : 0;
}

DicomStart read_dicom_start(Bytes head) {
  size_t at = end_of_dicom_marker(head);
  DicomStart start{.has_marker = at > 0};
  for (uint32_t previous = 0; at + 12 <= head.size(); ++start.elements) {
    const bool is_big_endian = head[at] == 0;
    const auto load = [&]<class T>(T, size_t offset) -> uint32_t {
      return is_big_endian ? load_big_endian<T>(&head[at + offset]) : load_little_endian<T>(&head[at + offset]);
    };
    const uint32_t group = load(uint16_t(), 0);
    const uint32_t tag = group << 16 | load(uint16_t(), 2);
    if ((group != 2 && group != 8) || tag <= previous) break;

    const Bytes type = head.subspan(at + 4, 2);
    const bool has_type = std::ranges::all_of(type, [](uint8_t letter) { return letter >= 'A' && letter <= 'Z'; });
    const bool is_long = has_signature(type, {"OB", "SQ", "UN"});
    const size_t length = has_type && !is_long ? load(uint16_t(), 6) : load(uint32_t(), is_long ? 8 : 4);
    at += is_long ? 12 : 8;
    // A group's first element holds the group's length in 4 bytes.
    if (length > head.size() - at || (tag == group << 16 && length != 4)) break;
    if (tag == 0x0002'0002 || tag == 0x0008'0016) {
      const std::string_view value = as_text(head.subspan(at, length));
      start.sop_class = value.substr(0, value.find_first_not_of("0123456789."));
    }
    at += length;
    previous = tag;
  }
  return start;
}

bool is_dicom(Bytes head, std::string_view /*name*/) {
  const DicomStart start = read_dicom_start(head);
  if (start.has_marker)
    return start.elements > 0 || has_at(head, 128, {"DICM\2\0", 6}) || as_text(head).ends_with("DICM");
  return start.sop_class.starts_with("1.2.840.10008.") || start.elements >= 4;
}

/// The common classes. The helper program finds the others.
bool is_dicom_without_image(Bytes head) {
  const std::string uid = std::string(read_dicom_start(head).sop_class) + '.';
  constexpr std::string_view storage = "1.2.840.10008.5.1.4.1.1.";
  if (!uid.starts_with(storage)) return uid == "1.2.840.10008.1.3.10.";  // DICOMDIR
  // Waveforms, presentation states, reports, documents, and radiotherapy's structures, records and plans.
  return has_signature(as_bytes(uid), {"9.", "11.", "88.", "104.", "481.3.", "481.4.", "481.5.", "481.8."},
                       storage.size());
}

void decode_dicom(const ImageFile& file, PixelSink& sink) {
  std::array<uint8_t, sniff_bytes> head{};
  if (is_dicom_without_image(Bytes(head).first(file.read_at(0, head)))) throw NoImage(dicom_without_image);
  decode_in_helper(dicom_helper, file.options().stored ? "stored" : "physical", file, sink);
}

}  // namespace

extern const Format dicom_format{.name = "DICOM",
                                 .extensions = ".dcm .dicom",
                                 .matches = is_dicom,
                                 .decode = decode_dicom,
                                 .seeks = true,
                                 .lacks_image = is_dicom_without_image,
                                 .reader_id = [] { return helper_id(dicom_helper, {PIXSTAT_GDCM_LIBRARY}); }};

}  // namespace pixstat::inline formats
